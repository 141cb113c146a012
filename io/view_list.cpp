#include "io/view_list.h"

#include <fmt/format.h>
#include "io/gltf/document.h"

namespace vbake {
namespace {

Camera read_listed_camera(const gltf::Json& entry, size_t index) {
  constexpr std::array kKeys{"name",   "position", "target", "up", "fov",
                             "height", "aspect",   "near",   "far"};
  if (!entry.is_object()) reject("it must be an object with a position and a target");
  for (const auto& member : entry.items()) {
    if (std::ranges::count(kKeys, member.key()) == 0)
      reject("it has no key \"{}\"; there are {}", member.key(), fmt::join(kKeys, ", "));
  }
  const auto vector = [&](const char* key) {
    const std::vector<double> xyz = gltf::numbers_member(entry, key, 3);
    if (xyz.empty()) reject("\"{}\" is missing", key);
    return glm::dvec3(xyz[0], xyz[1], xyz[2]);
  };
  const auto number = [&](const char* key) -> std::optional<double> {
    if (!entry.contains(key)) return {};
    if (!entry[key].is_number()) reject("\"{}\" must be a number, such as 0.5", key);
    return entry[key].get<double>();
  };
  if (entry.contains("fov") && entry.contains("height"))
    reject("\"fov\" is for a perspective view and \"height\" for an orthographic one; give one");
  return {entry.value("name", fmt::format("view{}", index)),
          vector("position"),
          vector("target") - vector("position"),
          entry.contains("up") ? std::optional(vector("up")) : std::nullopt,
          number("fov").value_or(Camera().fov),
          number("height"),
          number("aspect"),
          number("near"),
          number("far")};
}

}  // namespace

std::vector<Camera> parse_view_list(std::string_view text) {
  const gltf::Json json = parse_shallow<gltf::Json>(text);
  const gltf::Json& list = json.contains("views") ? json["views"] : json;
  if (!list.is_array()) reject("it must be a list of views, or an object with one as \"views\"");
  if (list.empty()) reject("the list of views is empty");
  std::vector<Camera> cameras;
  for (size_t v = 0; v < list.size(); ++v)
    cameras.push_back(with_error_context(fmt::format("view {}", v),
                                         [&] { return read_listed_camera(list[v], v); }));
  return cameras;
}

std::vector<Camera> load_view_list(const Path& path) {
  const Bytes bytes = read_file(path);
  return with_error_context(path.string(), [&] { return parse_view_list(as_text(bytes)); });
}

}  // namespace vbake
