#include "bake/update/excerpt.h"

namespace vbake {
namespace {

bool is_in_excerpt(const Mesh& mesh, const kernel::Triangle& triangle,
                   std::span<const float> new_shares) {
  return mesh.has_sites(triangle) &&
         std::ranges::any_of(triangle.vertex, [&](uint32_t v) { return new_shares[v] > 0; });
}

template <class T>
std::vector<T> pick(const std::vector<T>& values, std::span<const uint32_t> indices) {
  std::vector<T> picked;
  picked.reserve(indices.size());
  for (const uint32_t index : indices) picked.push_back(values[index]);
  return picked;
}

template <class T>
void put_copies_first(std::span<const uint32_t> indices, std::vector<T>& values) {
  if (values.empty()) return;
  const std::vector<T> copies = pick(values, indices);
  values.insert(values.begin(), copies.begin(), copies.end());
}

}  // namespace

std::vector<uint32_t> list_excerpt_vertices(const Mesh& mesh, std::span<const float> new_shares) {
  std::vector<bool> is_needed(new_shares.size());
  for (const kernel::Triangle& triangle : mesh.triangles) {
    if (!is_in_excerpt(mesh, triangle, new_shares)) continue;
    for (const uint32_t vertex : triangle.vertex) is_needed[vertex] = true;
  }
  std::vector<uint32_t> vertices;
  for (uint32_t v = 0; v < new_shares.size(); ++v) {
    if (is_needed[v] || new_shares[v] > 0) vertices.push_back(v);
  }
  return vertices;
}

// Triangles keep their numbers, and so the seeds of their samples.
KernelScene make_excerpt(KernelScene scene, std::span<const uint32_t> vertices,
                         std::span<const float> new_shares, const SetupChoices& whole) {
  Mesh& mesh = scene.mesh;
  const auto count = static_cast<uint32_t>(vertices.size());
  std::vector<uint32_t> copy_of(new_shares.size());
  for (uint32_t i = 0; i < count; ++i) copy_of[vertices[i]] = i;
  for (kernel::Triangle& triangle : mesh.triangles) {
    const bool is_own = is_in_excerpt(mesh, triangle, new_shares);
    for (uint32_t& vertex : triangle.vertex) vertex = is_own ? copy_of[vertex] : count + vertex;
  }
  put_copies_first(vertices, mesh.vertices);
  put_copies_first(vertices, mesh.uv_colors);
  mesh.vertex_surfaces = pick(mesh.vertex_surfaces, vertices);

  for (kernel::Surface& surface : mesh.surfaces)
    surface.flags &= ~uint32_t{kernel::kBackSide | kernel::kOpenSide};
  mesh.decal_candidates.clear();
  for (size_t e = 0; e < scene.eyes.size(); ++e) scene.eyes[e].weight = whole.eye_weights.at(e);
  scene.scale_of_whole = {whole.survey};
  return scene;
}

void rescale_survey(double ratio, SetupChoices& choices) {
  choices.survey.rays_per_area /= ratio * ratio;
  choices.survey.size_padding *= ratio;
  choices.survey.points_per_share /= ratio;
  for (float& weight : choices.eye_weights) weight *= static_cast<float>(ratio * ratio);
}

}  // namespace vbake
