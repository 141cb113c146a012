#include "bake/cull/cull_scene.h"

#include <bit>

#include "bake/scene/box.h"
#include "bake/scene/roles.h"
#include "io/bad_input.h"
#include "io/notes.h"

namespace vbake {
namespace {

// A wheel does not occlude by default, since its spokes will be elsewhere in the next frame.
bool may_occlude(const Role& role) {
  return role.is_solid() && !role.clear && role.occludes.value_or(!role.spins);
}

// `glass = "opaque"` affects only the light: a camera still sees through the glass.
Roles assign_cull_roles(const Scene& asset, Settings settings) {
  settings.glass = Glass::kTinted;
  for (Rule& rule : settings.rules) {
    if (rule.glass == Glass::kOpaque) rule.glass.reset();
  }
  return assign_roles(asset, settings);
}

void add_views(const Scene& asset, const Settings& settings, const Bounds& bounds,
               CullScene& scene) {
  if (settings.orbit && settings.views) reject("give --views or --orbit, not both");
  const Resolution size = settings.depth_buffer_size();
  const double aspect = static_cast<double>(size.width) / size.height;
  scene.orbits = settings.orbit || (!settings.views && asset.cameras.empty());
  const std::vector<Camera>& given = settings.views ? *settings.views->content : asset.cameras;
  const std::vector<Camera> cameras =
      scene.orbits ? orbit_cameras(bounds, settings.orbit.value_or(kDefaultOrbit), aspect) : given;
  if (cameras.empty() || cameras.size() > kMaxViews)
    reject("there must be from 1 to {} views, not {}", kMaxViews, cameras.size());
  for (const Camera& camera : cameras) {
    scene.views.emplace_back(camera, KernelSpace(bounds), aspect);
    scene.view_names.push_back(camera.name);
  }
}

void add_cull_part(const Scene& asset, const Part& part, const Role& role, CullScene& scene) {
  Box box;
  const auto include = [&](uint32_t vertex) {
    box.add(from_kernel(scene.vertices[vertex].position));
  };
  for (const glm::uvec3 t :
       std::span(asset.triangles).subspan(part.triangles.first, part.triangles.count)) {
    scene.triangles.push_back(
        {{t.x, t.y, t.z}, static_cast<uint32_t>(scene.surfaces.size()), {}, VB_NONE});
    for (const uint32_t vertex : {t.x, t.y, t.z}) include(vertex);
  }
  if (part.triangles.count == 0) include(part.vertices.first);
  scene.boxes.push_back({{box.low.x, box.low.y, box.low.z}, {box.high.x, box.high.y, box.high.z}});
  scene.part_vertices.push_back(part.vertices);
  kernel::Surface& surface = scene.surfaces.emplace_back();
  surface.casting = may_occlude(role) ? kernel::kCastsSolid : kernel::kCastsLayer;
  surface.levels = role.levels;
}

void keep_moving_parts(const Scene& asset, const std::vector<Role>& roles, CullScene& scene) {
  std::vector<std::string> paths;
  for (uint32_t p = 0; p < roles.size(); ++p) {
    if (!(asset.parts[p].may_change || roles[p].spins) || roles[p].occludes.value_or(false))
      continue;
    scene.surfaces[p].casting = kernel::kCastsLayer;
    scene.kept_parts.push_back(p);
    paths.push_back(asset.parts[p].path);
  }
  add_note(scene.notes,
           "parts that move or have a see-through variant stay whole and hide nothing from "
           "--strip, unless a rule sets occludes",
           paths);
}

std::vector<uint32_t> list_distinct_levels(const std::vector<Role>& roles) {
  std::set<std::vector<bool>> met{std::vector<bool>(roles.size())};
  std::vector<uint32_t> levels;
  for (uint32_t level = 1; level < kAllLevels; level <<= 1) {
    std::vector<bool> parts;
    parts.reserve(roles.size());
    for (const Role& role : roles) parts.push_back((role.levels & level) != 0);
    if (met.insert(parts).second) levels.push_back(level);
  }
  return levels;
}

// Picks the triangles of parts whose rule sets `occludes`, and then the largest others, up to the
// budget.
void pick_occluders(const Scene& asset, const std::vector<Role>& roles,
                    std::optional<uint32_t> budget, uint32_t level, CullScene& scene) {
  std::vector<std::pair<double, uint32_t>> by_size;
  size_t left = budget.value_or(UINT32_MAX);
  for (uint32_t t = 0; t < scene.triangles.size(); ++t) {
    const Role& role = roles[scene.triangles[t].surface];
    const double area = glm::length(area_vector(asset, asset.triangles[t]));
    if (!may_occlude(role) || (role.levels & level) == 0 || area == 0) continue;
    if (role.occludes) {
      scene.occluder_levels[t] |= level;
      left -= std::min<size_t>(left, 1);
    } else {
      by_size.emplace_back(-area, t);
    }
  }
  if (left < by_size.size()) {
    std::nth_element(by_size.begin(), by_size.begin() + static_cast<ptrdiff_t>(left),
                     by_size.end());
    by_size.resize(left);
  }
  for (const auto& [size, t] : by_size) scene.occluder_levels[t] |= level;
}

}  // namespace

size_t CullScene::count_occluders() const {
  return occluder_levels.size() - static_cast<size_t>(std::ranges::count(occluder_levels, 0U));
}

raster::Occluders CullScene::build_occluders(uint32_t level) const {
  std::vector<float> positions;
  positions.reserve(3 * vertices.size());
  for (const kernel::Vertex& vertex : vertices)
    positions.insert(positions.end(), vertex.position, vertex.position + 3);
  std::vector<uint32_t> indices;
  for (size_t t = 0; t < triangles.size(); ++t) {
    if ((occluder_levels[t] & level) != 0)
      indices.insert(indices.end(), triangles[t].vertex, triangles[t].vertex + 3);
  }
  return {positions, indices};
}

CullScene prepare_cull(const Scene& asset, const Settings& settings, bool for_stripping) {
  validate(settings);
  const Bounds bounds = measure_bounds(asset);
  if (bounds.diagonal() == 0) reject("the scene has no triangles with an area");
  CullScene scene;
  add_views(asset, settings, bounds, scene);
  const KernelSpace space(bounds);
  scene.vertices.resize(asset.positions.size());
  for (size_t v = 0; v < asset.positions.size(); ++v)
    store(space.to_kernel(asset.positions[v]), scene.vertices[v].position);
  const Roles roles = assign_cull_roles(asset, settings);
  scene.notes = roles.remarks;
  scene.notes.insert(scene.notes.end(), roles.notes.begin(), roles.notes.end());
  for (size_t p = 0; p < asset.parts.size(); ++p)
    add_cull_part(asset, asset.parts[p], roles.parts[p], scene);
  if (for_stripping) keep_moving_parts(asset, roles.parts, scene);
  scene.levels = list_distinct_levels(roles.parts);
  scene.occluder_levels.resize(scene.triangles.size());
  for (const uint32_t level : scene.levels)
    pick_occluders(asset, roles.parts, settings.occluder_budget, level, scene);
  return scene;
}

Scene extract_occluders(const Scene& asset, const CullScene& scene) {
  Scene occluders;
  occluders.materials.emplace_back().name = "occluder";
  for (const uint32_t level : scene.levels) {
    Part part;
    part.path = part.mesh = scene.levels.size() == 1
                                ? "Occluders"
                                : fmt::format("Occluders_LOD{}", std::countr_zero(level));
    part.flat = true;
    part.vertices.first = static_cast<uint32_t>(occluders.positions.size());
    part.triangles.first = static_cast<uint32_t>(occluders.triangles.size());
    std::vector<uint32_t> renumbered(asset.positions.size(), VB_NONE);
    const auto renumber = [&](uint32_t vertex) {
      if (renumbered[vertex] != VB_NONE) return renumbered[vertex];
      occluders.positions.push_back(asset.positions[vertex]);
      return renumbered[vertex] = part.vertices.first + part.vertices.count++;
    };
    for (size_t t = 0; t < asset.triangles.size(); ++t) {
      if ((scene.occluder_levels[t] & level) == 0) continue;
      const glm::uvec3 corners = asset.triangles[t];
      occluders.triangles.push_back(
          {renumber(corners.x), renumber(corners.y), renumber(corners.z)});
      ++part.triangles.count;
    }
    if (part.triangles.count > 0) occluders.parts.push_back(part);
  }
  if (occluders.parts.empty()) reject("there are no occluders to export");
  return occluders;
}

}  // namespace vbake
