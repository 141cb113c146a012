#pragma once

#include "bake/result/result_file.h"
#include "io/process.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {

// A sandbox with car.glb, and an undisturbed bake of it to compare with.
class Farm : public Sandbox {
 public:
  // The flags fix the instruction set and the device, so that every executor gives the same bits.
  static inline const std::string kFlags = " --samples 16 --bounces 2 --isa baseline --device cpu ";
  static inline const std::string kBake = "vbake bake car.glb" + kFlags;

  // A folder name, quoted for sh, with characters that are special to sh, Ninja and sbatch.
  static inline const std::string kAwkward = R"('a b'\''c"$HOME %j|:\d')";

  // Goes before a command, and makes the folder nfs/ behave as tests/stand_in/nfs.cpp describes.
  static inline const std::string kOnNfs =
      "env STAND_IN_NFS=\"$(pwd -P)/nfs\" STAND_IN_NFS_LOG=\"$PWD/nfs.log\" "
      "LD_PRELOAD='" VBAKE_STAND_IN_NFS "' ";

  Farm();

  Json bake(const std::string& flags) const;
  Json json(const std::string& line) const { return Json::parse(must(line).out); }
  void check_undisturbed(const Path& result) const;

  // Writes ./worker, a script for --worker that runs `before` ahead of each task. In `before`, $3
  // is the task's name, and `once KEY` succeeds only the first time that it is given KEY.
  void write_worker(const std::string& before) const;

 private:
  VertexData undisturbed_;
};

}  // namespace vbake::test
