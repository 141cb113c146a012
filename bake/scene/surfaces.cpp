#include "bake/scene/surfaces.h"

#include <cstring>

#include "io/bad_input.h"

namespace vbake {

uint32_t SurfaceTable::index_of(uint32_t part, uint32_t wheel) {
  const auto next = static_cast<uint32_t>(mesh_.surfaces.size());
  const auto [entry, is_new] = indices_.try_emplace({part, wheel}, next);
  if (!is_new) return entry->second;
  kernel::Surface surface = make_surface(part, wheel);
  mesh_.surfaces.push_back(surface);
  if (surface.casting == kernel::kCastsLayer && !roles_.parts[part].casts && part < own_parts_) {
    mesh_.decal_candidates.push_back({next, next + 1});
    surface.casting = kernel::kCastsNothing;
    mesh_.surfaces.push_back(surface);
  }
  mesh_.surface_parts.resize(mesh_.surfaces.size(), part);
  return next;
}

kernel::Surface SurfaceTable::make_surface(uint32_t part, uint32_t wheel) {
  const Role& role = roles_.parts[part];
  const Material& material = role.material;
  const bool solid = role.is_solid();
  kernel::Surface surface{};
  store(material.albedo, surface.base_color);
  surface.base_color[3] = material.alpha;
  store(role.albedo.value_or(glm::dvec3(0)), surface.fixed_albedo);
  store(material.emission, surface.emission);
  surface.group = roles_.index_of_group(role.group);
  set_transmission(part, material, surface);
  surface.alpha_cutoff = material.alpha_cutoff;

  const std::array<bool, kTextureSlots> matters{
      !solid || !role.albedo, material.emission != glm::vec3(0), material.transmission > 0,
      material.diffuse_transmission > 0};
  for (size_t slot = 0; slot < kTextureSlots; ++slot) {
    const bool used = matters[slot] && material.textures[slot];
    surface.texture[slot] = used ? add_texture(*material.textures[slot]) : VB_NONE;
  }
  if (scene_.parts[part].flat) surface.flags |= kernel::kFlat;
  if (matters[0] && (material.textures[0] || scene_.parts[part].has_colors))
    surface.flags |= kernel::kVaryingColor;
  if (material.alpha_mode == AlphaMode::kBlend) surface.flags |= kernel::kBlended;
  if (material.alpha_mode == AlphaMode::kMask) surface.flags |= kernel::kCutOut;
  if (role.albedo) surface.flags |= kernel::kFixedAlbedo;
  if (!role.is_drawn) surface.flags |= kernel::kNotDrawn;
  if (part < own_parts_) {
    if (role.side == Side::kBoth) surface.flags |= kernel::kBothSides;
    if (role.side == Side::kBack) surface.flags |= kernel::kBackSide;
    if (role.side == Side::kAuto) surface.flags |= kernel::kOpenSide;
  }

  surface.casting = solid ? kernel::kCastsSolid : kernel::kCastsLayer;
  if (role.clear || !role.casts.value_or(true)) surface.casting = kernel::kCastsNothing;
  surface.levels = role.levels;
  surface.wheel = wheel;
  const uint32_t finest_level = role.levels & (0 - role.levels);
  if (role.receives && part < own_parts_)
    surface.mask = finest_level | wheel << VB_MASK_WHEEL_SHIFT;
  surface.max_distance = space_.max_distance(role.max_distance);
  surface.sample_factor = static_cast<float>(role.sample_factor);
  return surface;
}

// Rays measure their way through a closed volume. An open part has only its material's thickness.
void SurfaceTable::set_transmission(uint32_t part, const Material& material,
                                    kernel::Surface& surface) const {
  constexpr double kMaxAbsorption = 1e12;
  glm::vec3 tint(1);
  if (material.absorption != glm::dvec3(0) &&
      material.transmission + material.diffuse_transmission > 0) {
    if (closed_volumes_[part]) {
      surface.flags |= kernel::kAbsorbs;
      store(glm::min(material.absorption / space_.scale, kMaxAbsorption), surface.absorption);
    } else {
      const double scale =
          std::cbrt(std::abs(glm::determinant(glm::dmat3(scene_.parts[part].world))));
      tint = glm::exp(-glm::min(material.absorption, kMaxAbsorption) * material.thickness * scale);
    }
  }
  surface.transmission = material.transmission;
  store(tint, surface.sheet_tint);
  store(material.diffuse_transmission_color * tint, surface.diffuse_transmission);
  surface.diffuse_transmission[3] = material.diffuse_transmission;
  if (material.diffuse_transmission > 0) surface.flags |= kernel::kTranslucent;
}

uint32_t SurfaceTable::add_texture(const Texture& texture) {
  const Picture& image = scene_.images[texture.image];
  const size_t end = mesh_.texels.size();
  if (first_texels_.try_emplace(texture.image, static_cast<uint32_t>(end)).second) {
    if (end + image.bytes.size() / 4 > UINT32_MAX)
      reject("the textures have more than {} pixels", UINT32_MAX);
    mesh_.texels.resize(end + image.bytes.size() / 4);
    std::memcpy(&mesh_.texels[end], image.bytes.data(), image.bytes.size());
  }
  const auto number = [](auto value) { return static_cast<uint32_t>(value); };
  mesh_.textures.push_back({first_texels_[texture.image],
                            {number(image.width), number(image.height)},
                            {number(texture.wrap[0]), number(texture.wrap[1])},
                            number(texture.nearest)});
  return number(mesh_.textures.size() - 1);
}

}  // namespace vbake
