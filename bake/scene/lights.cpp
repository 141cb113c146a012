#include "bake/scene/lights.h"

#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <numbers>

#include "bake/parallel.h"
#include "bake/scene/light_tree.h"
#include "bake/settings/outputs.h"
#include "kernels/transport/light_tree.h"
#include "kernels/transport/material.h"

namespace vbake {
namespace {

kernel::Lamp make_sun(glm::dvec3 towards, glm::dvec3 light) {
  kernel::Lamp lamp{};
  lamp.distant = 1;
  store(glm::normalize(towards), lamp.position);
  store(light, lamp.light);
  return lamp;
}

// Illumination is irradiance over pi.
kernel::Lamp make_lamp(const Lamp& source, const KernelSpace& space) {
  const glm::dvec3 light = source.intensity / std::numbers::pi;
  if (source.distant) return make_sun(-source.direction, glm::min(light, 1e12));
  kernel::Lamp lamp{};
  store(space.to_kernel(source.position), lamp.position);
  store(glm::min(light * space.scale * space.scale, 1e12), lamp.light);
  store(source.direction, lamp.axis);
  lamp.range = source.range ? static_cast<float>(*source.range * space.scale) : VB_FAR;
  lamp.cone_offset = 1;
  if (source.cone) {
    const double outer = std::cos((*source.cone)[1]);
    const double scale = 1 / std::max(std::cos((*source.cone)[0]) - outer, 0.001);
    lamp.cone_scale = static_cast<float>(scale);
    lamp.cone_offset = static_cast<float>(-outer * scale);
  }
  return lamp;
}

double count_texels(const Mesh& mesh, const kernel::Triangle& triangle, kernel::TextureSlot slot) {
  const uint32_t index = mesh.surfaces[triangle.surface].texture[slot];
  if (index == VB_NONE) return 0;
  const auto uv = [&](size_t corner) {
    const float* stored = mesh.uv_colors[triangle.vertex[corner]].uv[slot];
    return glm::dvec3(stored[0] * static_cast<float>(mesh.textures[index].size[0]),
                      stored[1] * static_cast<float>(mesh.textures[index].size[1]), 0);
  };
  return glm::length(glm::cross(uv(1) - uv(0), uv(2) - uv(0))) / 2;
}

// How many emission samples each piece of a triangle needs: about one for each texel that it
// covers, so that a thin lit line is not missed.
uint32_t count_emission_samples(const Mesh& mesh, const kernel::Triangle& triangle, double pieces) {
  const kernel::Surface& surface = mesh.surfaces[triangle.surface];
  const bool has_alpha = (surface.flags & (kernel::kBlended | kernel::kCutOut)) != 0 &&
                         (surface.flags & kernel::kVaryingColor) != 0;
  if (!has_alpha && surface.texture[kernel::kEmissionSlot] == VB_NONE) return 1;
  const double texels =
      std::max(count_texels(mesh, triangle, kernel::kEmissionSlot),
               has_alpha ? count_texels(mesh, triangle, kernel::kBaseColorSlot) : 0) /
      pieces;
  return texels < 4096 ? (has_alpha ? 64 : 4) + static_cast<uint32_t>(texels) : 4096;
}

// Only light samples can find an emitter that is not solid, and they are noisy near a large
// triangle. So the light tree gets such a triangle in pieces.
std::vector<BoundedEmitter> list_pieces(const Mesh& mesh, uint32_t group) {
  constexpr double kLeastPieceArea = 2e-4;
  constexpr double kMostPieces = 16384;
  constexpr double kMostCells = 64;
  const auto area_to_cut = [&](uint32_t t) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    return mesh.surfaces[triangle.surface].casting == kernel::kCastsSolid ? 0 : mesh.area(triangle);
  };
  std::vector<uint32_t> triangles;
  double area = 0;
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const kernel::Surface& surface = mesh.surfaces[mesh.triangles[t].surface];
    if (surface.group != group || from_kernel(surface.emission) == glm::vec3(0)) continue;
    triangles.push_back(t);
    area += area_to_cut(t);
  }
  const double piece_area = std::max(kLeastPieceArea, area / kMostPieces);
  std::vector<BoundedEmitter> emitters;
  for (const uint32_t t : triangles) {
    const auto cells =
        static_cast<uint8_t>(std::clamp(std::sqrt(area_to_cut(t) / piece_area), 1.0, kMostCells));
    for (uint8_t a = 0; a < cells; ++a) {
      for (uint8_t b = 0; b < cells; ++b) emitters.push_back({{t, {a, b}, cells}});
    }
  }
  return emitters;
}

// A piece's few samples may have missed a thin lit line, so it is dark only if its whole triangle
// is.
void light_dark_pieces(std::span<BoundedEmitter> emitters) {
  constexpr double kLeastShareOfMean = 0.2;
  while (!emitters.empty()) {
    const std::span pieces =
        emitters.first(static_cast<size_t>(kernel::pieces_of(emitters[0].piece)));
    double sum = 0;
    for (const BoundedEmitter& piece : pieces) sum += piece.power;
    const auto least =
        static_cast<float>(kLeastShareOfMean * sum / static_cast<double>(pieces.size()));
    for (BoundedEmitter& piece : pieces) piece.power = std::max(piece.power, least);
    emitters = emitters.subspan(pieces.size());
  }
}

Box bound_piece(const Mesh& mesh, kernel::Emitter piece) {
  const kernel::Triangle& triangle = mesh.triangles[piece.triangle];
  const kernel::Surface& surface = mesh.surfaces[triangle.surface];
  // A path from the wheel sees it turned. If it is solid, the path's own ray makes up for that.
  if (surface.wheel != 0 && surface.casting != kernel::kCastsSolid) {
    const kernel::Wheel& wheel = mesh.wheels[surface.wheel - 1];
    return {from_kernel(wheel.hub) - wheel.radius, from_kernel(wheel.hub) + wheel.radius};
  }
  Box box;
  for (const float a : {0.0F, 1.0F}) {
    for (const float b : {0.0F, 1.0F})
      box.add(mesh.point(triangle, kernel::point_of_emitter(piece, a, b)));
  }
  return box;
}

std::vector<BoundedEmitter> find_emitters(const KernelScene& scene, uint32_t group) {
  const Mesh& mesh = scene.mesh;
  std::vector<BoundedEmitter> emitters = list_pieces(mesh, group);
  const kernel::World world = scene.world();
  parallel_for_batched(emitters.size(), [&](size_t e) {
    const kernel::Emitter piece = emitters[e].piece;
    const kernel::Triangle& triangle = mesh.triangles[piece.triangle];
    const uint32_t samples = count_emission_samples(mesh, triangle, kernel::pieces_of(piece));
    double sum = 0;
    for (uint32_t i = 0; i < samples; ++i) {
      const auto number = [&](uint32_t dimension) {
        return kernel::sobol_number(world.sobol, 0, i, dimension);
      };
      sum += kernel::max_component(kernel::emission_at(
          &world, &triangle, kernel::point_of_emitter(piece, number(0), number(1))));
    }
    emitters[e].power =
        static_cast<float>(sum / samples * mesh.area(triangle) / kernel::pieces_of(piece));
    emitters[e].box = bound_piece(mesh, piece);
  });
  light_dark_pieces(emitters);
  std::erase_if(emitters, [](const BoundedEmitter& emitter) { return emitter.power <= 0; });
  return emitters;
}

}  // namespace

void add_lights(KernelScene& scene, const Roles& roles, const Settings& settings) {
  Lights& lights = scene.lights;
  const auto size = [](const auto& array) { return static_cast<uint32_t>(array.size()); };
  const auto begin_group = [&] {
    return kernel::LightGroup{size(lights.lamps), 0, size(lights.emitters), 0,
                              size(lights.emitter_nodes)};
  };
  for (uint32_t g = 0; g < roles.groups.size(); ++g) {
    kernel::LightGroup group = begin_group();
    for (const LampRole& role : roles.lamps) {
      if (role.group == roles.groups[g]) lights.lamps.push_back(make_lamp(role.lamp, scene.space));
    }
    std::vector<BoundedEmitter> emitters = find_emitters(scene, g);
    if (!emitters.empty()) add_light_tree(emitters, group.first_emitter, lights.emitter_nodes);
    for (const BoundedEmitter& emitter : emitters) {
      scene.mesh.triangles[emitter.piece.triangle].emitter = size(lights.emitters);
      lights.emitters.push_back(emitter.piece);
    }
    group.lamps = size(lights.lamps) - group.first_lamp;
    group.emitters = size(emitters);
    lights.groups.push_back(group);
    if (g > 0 && group.lamps + group.emitters == 0)
      scene.notes.push_back(
          fmt::format("nothing in the group \"{}\" gives light", roles.groups[g]));
  }
  scene.group_names = roles.groups;
  if (settings.sun) {
    // The sun shares its column with no other light, so that it can be scaled alone.
    const bool is_alone = lights.groups[0].lamps + lights.groups[0].emitters == 0;
    if (!is_alone) scene.group_names.emplace_back(kSunGroup);
    kernel::LightGroup& group = is_alone ? lights.groups[0] : lights.groups.emplace_back();
    group = begin_group();
    group.lamps = 1;
    lights.lamps.push_back(make_sun(*settings.sun, settings.sun_color));
  }
  if (roles.groups.size() > 1 || !lights.lamps.empty() || !lights.emitters.empty()) return;
  lights.groups.clear();
  scene.group_names.clear();
}

}  // namespace vbake
