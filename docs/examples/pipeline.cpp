// Bakes an asset with a rule and new vertices, exports it, and compares it with a relit copy.
#include <vbake/commands.h>

#include <cstdio>

int main(int argc, char** argv) {
  namespace library = vbake::library;
  if (argc != 2) {
    std::puts("usage: pipeline_example ASSET");
    return 2;
  }

  const library::Baked baked =
      library::bake_file(argv[1], {.flags = {{"refine", "200"}, {"output", "day.h5"}},
                                   .rules = {{{"path", "*"}, {"albedo", "0.8,0.4,0.2"}}}});
  for (const library::Part& part : baked.result.parts())
    std::printf("%s has %u vertices\n", part.path.c_str(), part.vertex_count);

  library::export_result(baked.result, {{"output", "day.glb"}, {"for", "three"}});
  library::relight(baked.result, {{"sky", "0.3,0.2,0.4"}}).result.save("dusk.h5");
  std::printf("dusk is %s\n", library::diff("day.h5", "dusk.h5").passed ? "the same" : "different");
}
