#include "bake/compare/align.h"

#include "bake/parallel.h"
#include "bake/scene/mesh.h"
#include "kernels/bvh/nearest_point.h"

namespace vbake {
namespace {

constexpr double kPositionTolerance = 1e-6;  // in asset diagonals
constexpr float kNormalSlack = 2e-3F;

struct Blend {
  glm::uvec3 vertices;
  glm::vec3 weights;
};

KernelSpace space_of_positions(const Result& result) {
  Bounds bounds{result.positions[0], result.positions[0]};
  for (const glm::dvec3 p : result.positions)
    bounds = {glm::min(bounds.low, p), glm::max(bounds.high, p)};
  if (bounds.diagonal() == 0) bounds.high += 1;
  return KernelSpace(bounds);
}

bool has_same_vertices(const Result& a, Range in_a, const Result& b, Range in_b, double tolerance) {
  if (in_a.count != in_b.count) return false;
  const glm::dvec3 shift = b.positions[in_b.first] - a.positions[in_a.first];
  for (uint32_t v = 0; v < in_a.count; ++v) {
    if (glm::distance(a.positions[in_a.first + v] + shift, b.positions[in_b.first + v]) > tolerance)
      return false;
  }
  return true;
}

std::vector<Blend> find_blends(const Result& from, const PartRecord& old, const Result& onto,
                               Range vertices, const KernelSpace& space) {
  const auto [first, count] = old.vertices;
  std::vector<glm::vec3> positions(count);
  for (uint32_t v = 0; v < count; ++v) positions[v] = space.to_kernel(from.positions[first + v]);
  std::vector<glm::uvec3> triangles;
  for (uint32_t t = old.triangles.first; t < old.triangles.end(); ++t)
    triangles.push_back(from.triangles[t] - first);
  if (triangles.empty()) triangles.emplace_back(0);
  const kernel::NearestPoints surface(positions, std::span(from.normals).subspan(first, count),
                                      triangles, kNormalSlack, 1);
  std::vector<Blend> blends(vertices.count);
  parallel_for_batched(blends.size(), [&](size_t v) {
    const auto [triangle, weights] = surface.find(
        space.to_kernel(onto.positions[vertices.first + v]), onto.normals[vertices.first + v]);
    blends[v] = {triangles[triangle] + old.vertices.first, weights};
  });
  return blends;
}

void interpolate(const VertexArray& from, std::span<const Blend> blends, float* out) {
  const size_t width = from.width();
  for (const auto& [vertices, weights] : blends) {
    for (size_t i = 0; i < width; ++i)
      *out++ = glm::dot(weights,
                        {from.values[vertices.x * width + i], from.values[vertices.y * width + i],
                         from.values[vertices.z * width + i]});
  }
}

}  // namespace

Alignment align(const Result& from, const Result& onto) {
  Alignment aligned{{}, std::vector<bool>(onto.parts.size())};
  for (const auto& [name, array] : onto.data) {
    if (from.data.contains(name) && from.data.at(name).shape == array.shape)
      aligned.data[name] = array;
  }
  std::map<std::string, const PartRecord*> old_parts;
  for (const PartRecord& part : from.parts) old_parts[part.path] = &part;
  const KernelSpace space = space_of_positions(onto);
  for (size_t p = 0; p < onto.parts.size(); ++p) {
    if (!old_parts.contains(onto.parts[p].path)) continue;
    const PartRecord& old = *old_parts[onto.parts[p].path];
    const Range vertices = onto.parts[p].vertices;
    aligned.remeshed[p] =
        !has_same_vertices(from, old.vertices, onto, vertices, kPositionTolerance / space.scale);
    const std::vector<Blend> blends =
        aligned.remeshed[p] ? find_blends(from, old, onto, vertices, space) : std::vector<Blend>();
    for (auto& [name, array] : aligned.data) {
      const size_t width = array.width();
      if (aligned.remeshed[p]) {
        interpolate(from.data.at(name), blends, &array.values[vertices.first * width]);
      } else {
        std::copy_n(&from.data.at(name).values[old.vertices.first * width], vertices.count * width,
                    &array.values[vertices.first * width]);
      }
    }
  }
  return aligned;
}

}  // namespace vbake
