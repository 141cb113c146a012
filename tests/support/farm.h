#pragma once

#include "bake/result/result_file.h"
#include "io/process.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {

// Has car.glb, and its undisturbed bake to compare with.
class Farm : public Sandbox {
 public:
  // With an instruction set that every executor is told to use.
  static inline const std::string kFlags = " --samples 16 --bounces 2 --isa baseline --device cpu ";
  static inline const std::string kBake = "vbake bake car.glb" + kFlags;

  // For sh: a folder whose name means something to sh, Ninja and sbatch.
  static inline const std::string kAwkward = R"('a b'\''c"$HOME %j|:\d')";

  Farm();

  Json bake(const std::string& flags) const;
  Json json(const std::string& line) const { return Json::parse(must(line).out); }
  void check_undisturbed(const Path& result) const;

  // A --worker that runs `before` ahead of each task, whose name is $3. `once KEY` is true the
  // first time that it is given a key.
  void write_worker(const std::string& before) const;

 private:
  VertexData undisturbed_;
};

}  // namespace vbake::test
