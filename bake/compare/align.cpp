#include "bake/compare/align.h"

#include <unordered_set>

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

// Where each face has vertices of its own, another order of the faces leaves the triangles as they
// were. It shows in that every vertex which seems to have moved lies where another such one was.
bool is_reordering(std::span<const glm::dvec3> old, std::span<const glm::dvec3> now,
                   glm::dvec3 offset, double tolerance) {
  const auto key_of = [&](glm::dvec3 position, glm::dvec3 step) {
    const glm::u64vec3 cell =
        glm::i64vec3(glm::clamp(glm::floor((position - now[0]) / tolerance) + step, -1e6, 1e6));
    return (cell.x << 42) + (cell.y << 21) + cell.z;
  };
  std::vector<size_t> displaced;
  std::unordered_set<uint64_t> vacated;
  for (size_t v = 0; v < old.size(); ++v) {
    // A shorter step would end in a cell beside its own start.
    if (glm::distance(old[v] + offset, now[v]) <= 4 * tolerance) continue;
    displaced.push_back(v);
    vacated.insert(key_of(old[v] + offset, {}));
  }
  return !displaced.empty() && std::ranges::all_of(displaced, [&](size_t v) {
    for (int around = 0; around < 27; ++around) {
      if (vacated.contains(key_of(now[v], glm::ivec3(around / 9, around / 3, around) % 3 - 1)))
        return true;
    }
    return false;
  });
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

bool has_same_triangles(const Summary& before, const Summary& after, PartMatch match) {
  return before.vertex_counts[match.before] == after.vertex_counts[match.after] &&
         before.placements[match.before].triangles_hash ==
             after.placements[match.after].triangles_hash;
}

bool has_same_vertices(const Baseline& before, const Baseline& after, PartMatch match) {
  const Placement& was = before.summary.placements[match.before];
  const Placement& is = after.summary.placements[match.after];
  if (was.positions_hash == is.positions_hash &&
      before.summary.vertex_counts[match.before] == after.summary.vertex_counts[match.after])
    return true;
  const auto old = positions_of(before.result.value(), match.before);
  const auto now = positions_of(after.result.value(), match.after);
  if (is.area > 0 && has_same_triangles(before.summary, after.summary, match))
    return !is_reordering(old, now, is.centroid - was.centroid,
                          least_move(is, after.summary.bounds));
  const double tolerance = kPositionTolerance * is.bounds.diagonal();
  return std::ranges::equal(old, now, [&](glm::dvec3 from, glm::dvec3 to) {
    return glm::distance(from - old[0], to - now[0]) <= tolerance;
  });
}

Alignment align(const Baseline& before, const Baseline& after, std::span<const PartMatch> matches) {
  const Result& from = before.result.value();
  const Result& onto = after.result.value();
  Alignment aligned{{}, std::vector<bool>(onto.parts.size())};
  for (const auto& [name, array] : onto.data) {
    if (from.data.contains(name) && from.data.at(name).shape == array.shape)
      aligned.data[name] = array;
  }
  Bounds bounds = after.summary.bounds;
  if (bounds.diagonal() == 0) bounds.high += 1;
  const KernelSpace space(bounds);
  for (const PartMatch match : matches) {
    const size_t p = match.after;
    const PartRecord& old = from.parts[match.before];
    const Range vertices = onto.parts[p].vertices;
    aligned.remeshed[p] = !has_same_vertices(before, after, match);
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
