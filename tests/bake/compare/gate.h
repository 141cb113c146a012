#pragma once

#include "bake/result/result_file.h"
#include "io/gltf/gltf.h"
#include "tests/support/catch.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {

// A sandbox in which to bake scenes and compare them.
class Gate : public Sandbox {
 public:
  void bake(const Scene& scene, const std::string& output, const std::string& flags) const {
    write("in.glb", encode_glb(scene));
    must("vbake bake in.glb --device cpu -o " + output + " " + flags);
  }

  Json diff(const std::string& words, int status) const {
    const Ran ran = run("vbake diff --json " + words);
    CAPTURE(words, ran.err, ran.out.substr(0, 3000));
    REQUIRE(ran.status == status);
    return Json::parse(ran.out)["files"][0];
  }

  // The ways to compare a.h5 with b.h5: as results, and with a digest for either or both.
  std::vector<std::string> list_pairings() const {
    must("vbake diff a.json a.h5 --accept && vbake diff b.json b.h5 --accept");
    return {"a.h5 b.h5", "a.json b.h5", "a.h5 b.json", "a.json b.json"};
  }

  // Writes a changed copy of a.h5 as b.h5.
  void alter(const std::function<void(Result&)>& change) const {
    Result result = read_result(*this / "a.h5");
    change(result);
    write_result(*this / "b.h5", result.content());
  }
};

inline std::set<std::string> changed_parts(const Json& file) {
  std::set<std::string> paths;
  for (const Json& part : file["parts"]) {
    if (part["changed"]) paths.insert(part["part"].get<std::string>());
  }
  return paths;
}

inline glm::dvec3 point_of(const Json& numbers) {
  return {numbers[0].get<double>(), numbers[1].get<double>(), numbers[2].get<double>()};
}

}  // namespace vbake::test
