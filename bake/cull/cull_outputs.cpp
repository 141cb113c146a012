#include "bake/cull/cull_outputs.h"

#include "io/hdf5_file.h"
#include "io/json_text.h"

namespace vbake {
namespace {

std::vector<std::string> list_part_paths(const Scene& asset) {
  std::vector<std::string> paths;
  paths.reserve(asset.parts.size());
  for (const Part& part : asset.parts) paths.push_back(part.path);
  return paths;
}

}  // namespace

// Writes a line for each view, so that two files can be compared by eye.
std::string cull_as_json(const Scene& asset, const CullScene& scene, const Culled& culled) {
  std::string text =
      fmt::format("{{\"format_version\": {},\n\"parts\": {},\n\"views\": [", kCullFormatVersion,
                  to_text(nlohmann::json(list_part_paths(asset))));
  auto next = culled.visible.begin();
  for (size_t v = 0; v < culled.views.size(); ++v) {
    const auto [visible, outside, occluded] = culled.views[v];
    text += v == 0 ? "\n" : ",\n";
    text +=
        to_text(nlohmann::ordered_json{{"name", scene.view_names[v]},
                                       {"outside_frustum", outside},
                                       {"occluded", occluded},
                                       {"visible", std::vector<uint32_t>(next, next + visible)}});
    next += visible;
  }
  return text + "\n]}\n";
}

void write_cull_as_hdf5(const Path& path, const Scene& asset, const CullScene& scene,
                        const Culled& culled) {
  std::array<std::vector<uint64_t>, 4> columns;
  uint64_t first = 0;
  for (const auto [visible, outside, occluded] : culled.views) {
    const std::array<uint64_t, 4> row{std::exchange(first, first + visible), visible, outside,
                                      occluded};
    for (size_t c = 0; c < row.size(); ++c) columns[c].push_back(row[c]);
  }
  Hdf5File file(path, Hdf5File::Mode::kCreate);
  file.set_attribute("format_version", kCullFormatVersion);
  file.write_table("parts", {{"path", list_part_paths(asset)}});
  file.write_table("views", {{"name", scene.view_names},
                             {"first_visible", columns[0]},
                             {"visible_count", columns[1]},
                             {"outside_frustum", columns[2]},
                             {"occluded", columns[3]}});
  file.write("visible", culled.visible.data(), {culled.visible.size()});
  file.close();
}

}  // namespace vbake
