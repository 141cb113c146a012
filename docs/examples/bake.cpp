// Bakes a tile that lies under a roof.
#include <vbake/bake.h>

#include <cstdio>

int main() {
  const std::vector<uint32_t> quad{0, 1, 2, 0, 2, 3};
  const std::vector<float> tile{0, 0, 0, 0, 0, 0.01F, 0.01F, 0, 0.01F, 0.01F, 0, 0};
  const std::vector<float> roof{-1, 2, -1, 1, 2, -1, 1, 2, 1, -1, 2, 1};
  const std::vector<vbake::library::Mesh> meshes{{.positions = tile, .indices = quad},
                                                 {.positions = roof, .indices = quad}};

  const auto outputs =
      vbake::library::bake(meshes, {.samples = 4096, .fit = "area", .devices = {"cpu"}});
  std::printf("ao under the roof: %.2f\n", outputs.at("ao").values[0]);
}
