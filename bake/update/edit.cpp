#include "bake/update/edit.h"

#include <utility>

#include "bake/parallel.h"
#include "io/hash.h"

namespace vbake {
namespace {

// These say how a surface receives light, and not what it does to it.
constexpr uint32_t kReceiverFlags =
    kernel::kFlat | kernel::kBothSides | kernel::kBackSide | kernel::kOpenSide;

// The values' types must have no padding.
template <class... Values>
uint64_t hash_values(const Values&... values) {
  std::array<std::byte, (sizeof(Values) + ...)> bytes;
  std::byte* end = bytes.data();
  ((end = std::ranges::copy(std::as_bytes(std::span(&values, 1)), end).out), ...);
  return checksum(bytes);
}

// Equal keys are paired in their order.
template <class OldKey, class NewKey>
std::vector<uint32_t> pair_by_key(size_t old_count, const OldKey& old_key, size_t new_count,
                                  const NewKey& new_key) {
  const auto sort_keys = [](size_t count, const auto& key_of) {
    std::vector<std::pair<uint64_t, uint32_t>> keys(count);
    parallel_for_batched(count, [&](size_t i) { keys[i] = {key_of(i), static_cast<uint32_t>(i)}; });
    parallel_sort(keys);
    return keys;
  };
  const auto old_keys = sort_keys(old_count, old_key);
  std::vector<uint32_t> twins(new_count, VB_NONE);
  auto old = old_keys.begin();
  for (const auto& [key, index] : sort_keys(new_count, new_key)) {
    while (old != old_keys.end() && old->first < key) ++old;
    if (old != old_keys.end() && old->first == key) twins[index] = old++->second;
  }
  return twins;
}

uint64_t key_of_vertex(const Mesh& mesh, size_t v) {
  const kernel::Surface& surface = mesh.surfaces[mesh.vertex_surfaces[v]];
  const kernel::Wheel wheel = surface.wheel == 0 ? kernel::Wheel{} : mesh.wheels[surface.wheel - 1];
  const uint32_t flags = surface.flags & kReceiverFlags;
  return hash_values(from_kernel(mesh.vertices[v].position) + 0.0F,
                     from_kernel(mesh.vertices[v].normal) + 0.0F, flags,
                     surface.mask & VB_MASK_LEVELS, surface.max_distance, surface.sample_factor,
                     wheel.hub, wheel.axle);
}

uint64_t key_of_shape(const Mesh& mesh, size_t t) {
  const kernel::Triangle& triangle = mesh.triangles[t];
  const kernel::Surface& surface = mesh.surfaces[triangle.surface];
  const auto corner = [&](size_t c) { return mesh.position(triangle.vertex[c]) + 0.0F; };
  return hash_values(corner(0), corner(1), corner(2), surface.levels, surface.absorption,
                     surface.wheel != 0);
}

// Hashes what a triangle does to the light that meets it.
class Looks {
 public:
  explicit Looks(const Mesh& mesh) : mesh_(mesh) {
    std::map<uint32_t, uint64_t> of_images;
    for (kernel::Surface surface : mesh.surfaces) {
      uint64_t textures = 0;
      for (uint32_t& index : surface.texture) {
        if (index == VB_NONE) continue;
        kernel::Texture texture = mesh.textures[std::exchange(index, 0)];
        const auto texels =
            std::span(mesh.texels)
                .subspan(texture.first_texel, size_t{texture.size[0]} * texture.size[1]);
        const auto [image, is_new] = of_images.try_emplace(std::exchange(texture.first_texel, 0));
        if (is_new) image->second = checksum(std::as_bytes(texels));
        textures = hash_values(textures, texture, image->second);
      }
      // These say how the surface receives light.
      surface.flags &= ~kReceiverFlags;
      surface.wheel = surface.mask = 0;
      surface.max_distance = surface.sample_factor = 0;
      of_surfaces_.push_back(hash_values(surface, textures));
    }
    // It matters whether a layer may yet stop casting.
    for (const DecalCandidate& candidate : mesh.decal_candidates) ++of_surfaces_[candidate.surface];
  }

  uint64_t of_triangle(uint32_t t) const {
    const kernel::Triangle& triangle = mesh_.triangles[t];
    const kernel::Surface& surface = mesh_.surfaces[triangle.surface];
    uint64_t key = of_surfaces_[triangle.surface];
    if (mesh_.uv_colors.empty()) return key;
    for (const uint32_t vertex : triangle.vertex) {
      const kernel::VertexUvColor& own = mesh_.uv_colors[vertex];
      if ((surface.flags & kernel::kVaryingColor) != 0) key = hash_values(key, own.color);
      for (size_t slot = 0; slot < kTextureSlots; ++slot) {
        if (surface.texture[slot] != VB_NONE) key = hash_values(key, own.uv[slot]);
      }
    }
    return key;
  }

 private:
  const Mesh& mesh_;
  std::vector<uint64_t> of_surfaces_;
};

std::vector<ChangedLamp> list_lamps(const Lights& lights) {
  std::vector<ChangedLamp> lamps;
  for (uint32_t g = 0; g < lights.groups.size(); ++g) {
    const kernel::LightGroup& group = lights.groups[g];
    for (const kernel::Lamp& lamp :
         std::span(lights.lamps).subspan(group.first_lamp, group.lamps)) {
      if (from_kernel(lamp.light) != glm::vec3(0)) lamps.push_back({lamp, g});
    }
  }
  return lamps;
}

std::vector<uint32_t> list_without_twin(size_t old_count, std::span<const uint32_t> twins) {
  std::vector<uint32_t> left(old_count);
  std::iota(left.begin(), left.end(), 0);
  for (const uint32_t twin : twins) {
    if (twin != VB_NONE) left[twin] = VB_NONE;
  }
  std::erase(left, VB_NONE);
  return left;
}

std::vector<ChangedLamp> find_changed_lamps(const Lights& before, const Lights& after) {
  const std::vector<ChangedLamp> old = list_lamps(before);
  const std::vector<ChangedLamp> now = list_lamps(after);
  const std::vector<uint32_t> twins = pair_by_key(
      old.size(), [&](size_t i) { return hash_values(old[i]); }, now.size(),
      [&](size_t i) { return hash_values(now[i]); });
  std::vector<ChangedLamp> changed;
  for (const uint32_t i : list_without_twin(old.size(), twins)) changed.push_back(old[i]);
  for (size_t i = 0; i < now.size(); ++i) {
    if (twins[i] == VB_NONE) changed.push_back(now[i]);
  }
  return changed;
}

}  // namespace

MeshTwins find_twins(const Mesh& before, const Mesh& after) {
  return {pair_by_key(
              before.vertex_surfaces.size(), [&](size_t v) { return key_of_vertex(before, v); },
              after.vertex_surfaces.size(), [&](size_t v) { return key_of_vertex(after, v); }),
          pair_by_key(
              before.triangles.size(), [&](size_t t) { return key_of_shape(before, t); },
              after.triangles.size(), [&](size_t t) { return key_of_shape(after, t); })};
}

bool keeps_triangles(std::span<const glm::uvec3> before, const Part& old,
                     std::span<const glm::uvec3> after, const Part& now) {
  return std::ranges::equal(
      before.subspan(old.triangles.first, old.triangles.count),
      after.subspan(now.triangles.first, now.triangles.count),
      [&](glm::uvec3 a, glm::uvec3 b) { return a - old.vertices.first == b - now.vertices.first; });
}

Edit find_edit(const KernelScene& before, const KernelScene& after, const MeshTwins& twins) {
  const Looks old_looks(before.mesh);
  const Looks new_looks(after.mesh);
  std::vector<uint32_t> altered(twins.triangles.size());
  parallel_for_batched(altered.size(), [&](size_t i) {
    const auto t = static_cast<uint32_t>(i);
    const uint32_t twin = twins.triangles[t];
    altered[t] =
        twin == VB_NONE || old_looks.of_triangle(twin) != new_looks.of_triangle(t) ? t : VB_NONE;
  });
  std::erase(altered, VB_NONE);
  return {list_without_twin(before.mesh.triangles.size(), twins.triangles), std::move(altered),
          find_changed_lamps(before.lights, after.lights)};
}

std::vector<bool> find_remeshed(const Mesh& before, const Mesh& after, const MeshTwins& twins,
                                const Edit& edit) {
  std::vector<bool> has_lost(before.vertices.size());
  for (const uint32_t t : edit.removed) {
    for (const uint32_t vertex : before.triangles[t].vertex) has_lost[vertex] = true;
  }
  std::vector<bool> remeshed(twins.vertices.size());
  for (size_t v = 0; v < remeshed.size(); ++v)
    remeshed[v] = twins.vertices[v] == VB_NONE || has_lost[twins.vertices[v]];
  for (const uint32_t t : edit.altered) {
    if (twins.triangles[t] != VB_NONE || !after.has_sites(after.triangles[t])) continue;
    for (const uint32_t vertex : after.triangles[t].vertex) remeshed[vertex] = true;
  }
  return remeshed;
}

}  // namespace vbake
