#include "bake/scene/kernel_scene.h"

#include <glm/gtc/color_space.hpp>

#include "bake/parallel.h"
#include "bake/scene/lights.h"
#include "bake/settings/outputs.h"
#include "io/bad_input.h"
#include "kernels/sobol_table.h"
#include "kernels/timeline.h"
#include "kernels/transport/material.h"

namespace vbake {
namespace {

const float* srgb_to_linear_table() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (size_t i = 0; i < values.size(); ++i)
      values[i] =
          static_cast<float>(glm::convertSRGBToLinear(glm::dvec3(static_cast<double>(i) / 255)).x);
    return values;
  }();
  return table.data();
}

kernel::Constants make_constants(const KernelScene& scene, const Settings& settings) {
  kernel::Constants constants{};
  const TraceNeeds needs = trace_needs(settings);
  constants.row = lay_out_row(scene, needs.bands, needs.directional);
  constants.bounces = traced_bounces(settings);
  // Only the directional columns need the sky's colour. Otherwise it is left out, so that one
  // cached trace serves any colour of sky.
  if (constants.row.directional != VB_NONE)
    store(settings.sky * settings.sky_intensity, constants.sky_color);
  constants.brightness = scene.sky.mean > 0 ? scene.sky.mean : 1;
  constants.sky_spots = static_cast<uint32_t>(scene.sky.spots.size());
  constants.eyes = static_cast<uint32_t>(scene.eyes.size());
  if (settings.ground) {
    constants.has_ground = 1;
    constants.ground_height = scene.space.ground_height(settings.ground_height);
    store(settings.ground_albedo, constants.ground_albedo);
  }
  for (const kernel::Surface& surface : scene.mesh.surfaces) {
    if (surface.casting == kernel::kCastsLayer) constants.has_layers = 1;
    if (constants.row.groups > 0 && from_kernel(surface.emission) != glm::vec3(0))
      constants.has_emitters = 1;
  }
  return constants;
}

// A collision shape that reaches below the asset must not lower its ground.
std::optional<double> find_lowest_drawn(const Scene& asset, const Roles& roles) {
  std::optional<double> lowest;
  for (size_t p = 0; p < asset.parts.size(); ++p) {
    const Range own = asset.parts[p].triangles;
    for (const glm::uvec3 t : std::span(asset.triangles).subspan(own.first, own.count)) {
      const double y =
          std::min({asset.positions[t.x].y, asset.positions[t.y].y, asset.positions[t.z].y});
      if (roles.parts[p].is_drawn && y < lowest.value_or(HUGE_VAL) &&
          area_vector(asset, t) != glm::dvec3(0))
        lowest = y;
    }
  }
  return lowest;
}

}  // namespace

kernel::World KernelScene::world(const kernel::SceneBvh* bvh) const {
  return {constants,
          bvh != nullptr ? bvh->bvhs() : nullptr,
          mesh.vertices.data(),
          mesh.uv_colors.empty() ? nullptr : mesh.uv_colors.data(),
          mesh.triangles.data(),
          mesh.surfaces.data(),
          mesh.textures.data(),
          mesh.texels.data(),
          srgb_to_linear_table(),
          mesh.wheels.empty() ? nullptr : mesh.wheels.data(),
          lights.groups.data(),
          lights.lamps.data(),
          lights.emitters.data(),
          lights.emitter_nodes.data(),
          sky.map.data(),
          sky.map_sh.data(),
          sky.spots.data(),
          eyes.data(),
          kernel::sobol_table().data()};
}

kernel::SizedWorld KernelScene::sized_world(const kernel::SceneBvh* bvh) const {
  const auto bytes = [](const auto&... arrays) {
    return std::vector<std::span<const std::byte>>{std::as_bytes(std::span(arrays))...};
  };
  return {world(bvh), mesh.geometry(),
          bytes(mesh.vertices, mesh.uv_colors, mesh.triangles, mesh.surfaces, mesh.textures,
                mesh.texels, std::span(srgb_to_linear_table(), 256), mesh.wheels, lights.groups,
                lights.lamps, lights.emitters, lights.emitter_nodes, sky.map, sky.map_sh, sky.spots,
                eyes, kernel::sobol_table())};
}

std::unique_ptr<kernel::SceneBvh> KernelScene::build_bvh(kernel::Isa isa, bool has_spatial_splits,
                                                         const kernel::StoredTrees& stored) const {
  const Timed timed(SpanKind::kCompute, stored[0].empty() ? "build tree" : "restore tree");
  return std::make_unique<kernel::SceneBvh>(
      mesh.geometry(), kernel::TreeOptions{isa, thread_count(), has_spatial_splits}, stored);
}

kernel::RowLayout lay_out_row(const KernelScene& scene, uint32_t least_bands, bool is_directional) {
  // The control variate for a sky picture needs three bands.
  const uint32_t bands = std::max(least_bands, scene.sky.map.empty() ? 1U : 3U);
  kernel::RowLayout row{bands * bands, VB_NONE, 0, 0, VB_NONE, 0, bands * bands};
  if (!scene.sky.map.empty()) row.sky = row.columns++;
  row.first_group = row.columns;
  row.groups = static_cast<uint32_t>(scene.lights.groups.size());
  row.columns += row.groups;
  if (is_directional) {
    row.directional = row.columns;
    row.columns += 3;
  }
  row.first_difference = row.columns;
  row.columns += kernel::count_differences(&row);
  return row;
}

KernelScene prepare_scene(const Scene& asset, const Settings& settings,
                          const std::optional<KernelSpace>& space) {
  validate(settings);
  const Bounds bounds = measure_bounds(asset);
  if (bounds.diagonal() == 0) reject("the scene has no triangles with an area");
  std::optional<Scene> joined;
  for (const InputFile<Scene>& blocker : settings.blockers)
    append(joined ? *joined : joined.emplace(asset), *blocker.content);
  const Scene& whole = joined ? *joined : asset;
  const Roles roles = assign_roles(whole, settings);
  const Wheels wheels = find_wheels(whole, roles.parts);

  KernelScene scene;
  scene.space = space ? *space : fit_kernel_space(asset, bounds);
  scene.space.lowest = find_lowest_drawn(asset, roles).value_or(bounds.low.y);
  scene.mesh = build_mesh(whole, asset.parts.size(), roles, wheels, scene.space);
  if (trace_needs(settings).lights) {
    add_lights(scene, roles, settings);
    if (settings.sky_picture)
      scene.sky =
          split_sky(*settings.sky_picture->content, settings.sky_rotation, settings.sky_intensity);
  }
  for (const glm::dvec3 eye : settings.eyes)
    store(scene.space.to_kernel(eye), scene.eyes.emplace_back().position);
  scene.constants = make_constants(scene, settings);
  for (const Part& part : whole.parts) scene.part_paths.push_back(part.path);
  scene.notes.insert(scene.notes.begin(), roles.notes.begin(), roles.notes.end());
  scene.remarks = roles.remarks;
  for (const FoundWheel& wheel : wheels.wheels) scene.remarks.push_back(describe(wheel));
  scene.notes.insert(scene.notes.end(), scene.remarks.begin(), scene.remarks.end());
  return scene;
}

std::vector<glm::vec3> vertex_albedos(const KernelScene& scene) {
  const kernel::World world = scene.world();
  std::vector<glm::vec3> albedos(scene.mesh.vertex_surfaces.size());
  for (uint32_t v = 0; v < albedos.size(); ++v) {
    const kernel::Triangle point{{v, v, v}, scene.mesh.vertex_surfaces[v], {}, VB_NONE};
    albedos[v] = from_kernel(kernel::albedo_of(&world.surfaces[point.surface],
                                               kernel::base_color(&world, &point, {1, 0, 0})));
  }
  return albedos;
}

}  // namespace vbake
