#include "bake/compare/align.h"

#include "bake/parallel.h"
#include "bake/scene/mesh.h"
#include "kernels/bvh/nearest_point.h"

namespace vbake {
namespace {

constexpr double kPositionTolerance = 1e-6;  // in the part's diagonals
constexpr float kNormalSlack = 2e-3F;

struct Blend {
  glm::uvec3 vertices;
  glm::vec3 weights;
};

Bounds bounds_of_points(std::span<const glm::dvec3> points) {
  Bounds bounds{points[0], points[0]};
  for (const glm::dvec3 p : points) bounds = {glm::min(bounds.low, p), glm::max(bounds.high, p)};
  return bounds;
}

KernelSpace space_of_positions(const Result& result) {
  Bounds bounds = bounds_of_points(result.positions);
  if (bounds.diagonal() == 0) bounds.high += 1;
  return KernelSpace(bounds);
}

bool has_new_vertices(const Result& result, Range vertices) {
  // They are the last of their parts.
  return std::ranges::binary_search(result.new_vertices, vertices.end() - 1, {}, &NewVertex::index);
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

bool has_same_triangles(const Result& before, const Result& after, PartMatch match) {
  const PartRecord& old = before.parts[match.before];
  const PartRecord& now = after.parts[match.after];
  return old.vertices.count == now.vertices.count && !has_new_vertices(before, old.vertices) &&
         !has_new_vertices(after, now.vertices) &&
         std::ranges::equal(
             std::span(before.triangles).subspan(old.triangles.first, old.triangles.count),
             std::span(after.triangles).subspan(now.triangles.first, now.triangles.count),
             [&](glm::uvec3 a, glm::uvec3 b) {
               return a - old.vertices.first == b - now.vertices.first;
             });
}

bool has_same_vertices(const Result& before, const Result& after, PartMatch match) {
  const auto positions_of = [](const Result& result, size_t part) {
    const Range vertices = result.parts[part].vertices;
    return std::span(result.positions).subspan(vertices.first, vertices.count);
  };
  if (has_same_triangles(before, after, match)) return true;
  const auto old = positions_of(before, match.before);
  const auto now = positions_of(after, match.after);
  const double tolerance = kPositionTolerance * bounds_of_points(now).diagonal();
  return std::ranges::equal(old, now, [&](glm::dvec3 from, glm::dvec3 to) {
    return glm::distance(from - old[0], to - now[0]) <= tolerance;
  });
}

Alignment align(const Result& from, const Result& onto) {
  Alignment aligned{{}, std::vector<bool>(onto.parts.size())};
  for (const auto& [name, array] : onto.data) {
    if (from.data.contains(name) && from.data.at(name).shape == array.shape)
      aligned.data[name] = array;
  }
  std::map<std::string, size_t> old_parts;
  for (size_t p = 0; p < from.parts.size(); ++p) old_parts[from.parts[p].path] = p;
  const KernelSpace space = space_of_positions(onto);
  for (size_t p = 0; p < onto.parts.size(); ++p) {
    if (!old_parts.contains(onto.parts[p].path)) continue;
    const PartMatch match{old_parts[onto.parts[p].path], p};
    const PartRecord& old = from.parts[match.before];
    const Range vertices = onto.parts[p].vertices;
    aligned.remeshed[p] = !has_same_vertices(from, onto, match);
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
