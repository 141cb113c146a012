#include "bake/update/edited_points.h"

#include "bake/parallel.h"
#include "kernels/transport/material.h"

namespace vbake {
namespace {

constexpr uint32_t kLeastPointsOfSurface = 32;
constexpr double kLeastChangedShare = 1.0 / 64;

// The edited triangles of one surface, in one of the scenes.
struct EditedSurface {
  bool is_removed = false;
  bool absorbs = false;
  std::vector<uint32_t> triangles;
  double area = 0;
};

void add_edited_surfaces(const Mesh& mesh, std::span<const uint32_t> triangles, bool is_removed,
                         std::vector<EditedSurface>& surfaces) {
  std::map<uint32_t, EditedSurface> by_index;
  for (const uint32_t t : triangles) {
    EditedSurface& own = by_index[mesh.triangles[t].surface];
    own.triangles.push_back(t);
    own.area += mesh.area(mesh.triangles[t]);
  }
  for (auto& [index, own] : by_index) {
    own.is_removed = is_removed;
    own.absorbs = (mesh.surfaces[index].flags & kernel::kAbsorbs) != 0;
    surfaces.push_back(std::move(own));
  }
}

std::vector<EditedPoint> find_changed_points(const KernelScene& before, const KernelScene& after,
                                             const MeshTwins& twins, const EditedSurface& surface,
                                             uint32_t tries) {
  const kernel::World old_world = before.world();
  const kernel::World new_world = after.world();
  std::vector<EditedPoint> points;
  for (const auto [t, at] :
       spread_points((surface.is_removed ? before : after).mesh, surface.triangles, tries)) {
    const uint32_t old = surface.is_removed ? t : twins.triangles[t];
    const uint32_t now = surface.is_removed ? VB_NONE : t;
    const bool absorbs = surface.absorbs && (old == VB_NONE || now == VB_NONE);
    if (absorbs || respond(old_world, old, at) != respond(new_world, now, at))
      points.push_back({old, now, at, static_cast<float>(surface.area / tries), absorbs});
  }
  return points;
}

}  // namespace

Response respond(const kernel::World& world, uint32_t index, kernel::Vec3 at) {
  if (index == VB_NONE) return {};
  const kernel::Triangle& triangle = world.triangles[index];
  const kernel::Surface& surface = world.surfaces[triangle.surface];
  Response response;
  if (world.constants.has_emitters != 0)
    response.emitted = from_kernel(kernel::emission_at(&world, &triangle, at));
  if (response.emitted != glm::vec3(0)) response.group = surface.group;
  if (surface.casting == kernel::kCastsNothing) return response;
  const kernel::Scatter scatter = kernel::scatter_at(&world, &triangle, at);
  const kernel::Vec4 through =
      kernel::load_vec4(surface.diffuse_transmission) *
      kernel::sample_texture(&world, &triangle, at, kernel::kDiffuseTransmissionSlot);
  response.passed = from_kernel(scatter.transmitted);
  response.reflected = from_kernel(scatter.albedo) * (scatter.diffuse * (1 - through.w));
  response.scattered_through = from_kernel(kernel::rgb_of(through)) * (scatter.diffuse * through.w);
  return response;
}

std::vector<std::vector<EditedPoint>> choose_edited_points(const KernelScene& before,
                                                           const KernelScene& after,
                                                           const MeshTwins& twins, const Edit& edit,
                                                           uint32_t count) {
  std::vector<EditedSurface> surfaces;
  add_edited_surfaces(before.mesh, edit.removed, true, surfaces);
  add_edited_surfaces(after.mesh, edit.altered, false, surfaces);
  // Each gets a share by the root of its area, so that a small one is not lost beside a large one.
  double all_sizes = 0;
  for (const EditedSurface& surface : surfaces) all_sizes += std::sqrt(surface.area);
  std::vector<std::vector<EditedPoint>> points(surfaces.size());
  parallel_for(surfaces.size(), [&](size_t s) {
    const uint32_t wanted =
        std::max(static_cast<uint32_t>(count * std::sqrt(surfaces[s].area) / all_sizes),
                 kLeastPointsOfSurface);
    points[s] = find_changed_points(before, after, twins, surfaces[s], wanted);
    // Where few points have changed, as when a texture is retouched, they are sought among more.
    const double share =
        std::max(static_cast<double>(points[s].size()) / wanted, kLeastChangedShare);
    if (share < 0.5)
      points[s] = find_changed_points(before, after, twins, surfaces[s],
                                      static_cast<uint32_t>(wanted / share));
  });
  return points;
}

}  // namespace vbake
