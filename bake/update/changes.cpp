#include "bake/update/changes.h"

namespace vbake {
namespace {

struct PartOf {
  const Scene& scene;
  const Part& part;

  template <class T>
  std::span<const T> own(const std::vector<T>& by_vertex) const {
    return std::span(by_vertex).subspan(part.vertices.first, part.vertices.count);
  }
};

// A rigid motion keeps each vertex's distance from a few others.
bool is_rigid_motion(std::span<const glm::dvec3> old, std::span<const glm::dvec3> now) {
  double size = 0;
  double error = 0;
  for (size_t quarter = 0; quarter < 4; ++quarter) {
    const size_t anchor = old.size() * quarter / 4;
    for (size_t v = 0; v < old.size(); ++v) {
      const double distance = glm::distance(old[v], old[anchor]);
      size = std::max(size, distance);
      error = std::max(error, std::abs(glm::distance(now[v], now[anchor]) - distance));
    }
  }
  return error <= 1e-4 * size;
}

// Returns the list of `changes` that the part belongs in, if its geometry has changed.
std::vector<std::string>* classify_geometry(PartOf old, PartOf now, Changes& changes) {
  if (old.part.vertices.count != now.part.vertices.count ||
      !keeps_triangles(old.scene.triangles, old.part, now.scene.triangles, now.part))
    return &changes.reshaped;
  const auto from = old.own(old.scene.positions);
  const auto to = now.own(now.scene.positions);
  if (!std::ranges::equal(from, to))
    return is_rigid_motion(from, to) ? &changes.moved : &changes.reshaped;
  return std::ranges::equal(old.own(old.scene.normals), now.own(now.scene.normals))
             ? nullptr
             : &changes.reshaped;
}

std::vector<std::string> name_changed_lamps(const Scene& before, const Scene& after) {
  const auto fields_of = [](const Lamp& lamp) {
    return std::tie(lamp.path, lamp.distant, lamp.position, lamp.direction, lamp.intensity,
                    lamp.range, lamp.cone);
  };
  std::set<std::string> paths;
  for (const auto& [own, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const Lamp& lamp : own->lamps) {
      if (std::ranges::count(other->lamps, fields_of(lamp), fields_of) == 0)
        paths.insert(lamp.path);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

void name_changes(const Scene& before, const Scene& after, const Mesh& mesh, const MeshTwins& twins,
                  const Edit& edit, Changes& changes) {
  std::set<uint32_t> touched;
  for (const uint32_t t : edit.altered)
    touched.insert(mesh.surface_parts[mesh.triangles[t].surface]);
  for (size_t v = 0; v < twins.vertices.size(); ++v) {
    if (twins.vertices[v] == VB_NONE) touched.insert(mesh.surface_parts[mesh.vertex_surfaces[v]]);
  }
  std::map<std::string, const Part*> old_parts;
  for (const Part& part : before.parts) old_parts[part.path] = &part;
  for (uint32_t p = 0; p < after.parts.size(); ++p) {
    const Part& part = after.parts[p];
    const auto old = old_parts.extract(part.path);
    std::vector<std::string>* list =
        old ? classify_geometry({before, *old.mapped()}, {after, part}, changes) : &changes.added;
    if (list == nullptr && touched.contains(p)) list = &changes.materials;
    if (list != nullptr) list->push_back(part.path);
  }
  for (const auto& [path, part] : old_parts) changes.removed.push_back(path);
  changes.lamps = name_changed_lamps(before, after);
}

}  // namespace vbake
