#include "bake/update/drift.h"

#include <unordered_map>

#include "bake/parallel.h"
#include "bake/scene/morton.h"

namespace vbake {
namespace {

// A cell's parent counts for as much as this many of the cell's own particles.
constexpr double kParticlesOfPrior = 2;
// The smallest cells still have a few places: of two surfaces that coincide, only one is ever hit.
constexpr size_t kPlacesOfLeaf = 4;
// Less surface than so many samples stand for can be shadowed, and catch no particle.
constexpr double kSamplesToBeSeen = 32;
// The surface fit passes this share of a change on from one ring of vertices to the next.
constexpr float kPassedOnByFit = 0.27F;
constexpr int kRingsOfFit = 3;
constexpr double kSpotsOfSurface = 64;

struct Catch {
  double area = 0;
  double weight = 0;
  double squared_weight = 0;

  void operator+=(const Catch& other) {
    area += other.area;
    weight += other.weight;
    squared_weight += other.squared_weight;
  }
};

struct Density {
  double value = 0;
  double particle = 0;  // the weight of a typical one

  // The mean of a gamma posterior: few particles leave the estimate near the parent's.
  Density within(const Catch& own) const {
    if (!(value > 0)) return {};
    const double prior = kParticlesOfPrior * particle;
    return {(own.weight + prior) / (own.area + prior / value),
            own.weight > 0 ? own.squared_weight / own.weight : particle};
  }
};

// An octree for each way of facing. Each cell's density leans on that of its parent, so the
// estimate is fine where particles are many and broad where they are few.
class DensityTree {
 public:
  DensityTree(std::span<const Catch> catches, std::span<float> drift)
      : catches_(catches), drift_(drift) {}

  void add(uint32_t vertex, glm::vec3 position, glm::vec3 normal) {
    // The cells are set off a little, so that the planes of a regular mesh do not lie between two.
    entries_.emplace_back(
        facing_of(normal) << kFacingShift | morton_code(position * 0.97F + 0.0031F), vertex);
  }

  void estimate() {
    parallel_sort(entries_);
    const Catch all = sum(entries_);
    if (all.weight > 0)
      descend(entries_, kFacingShift,
              {all.weight / std::max(all.area, 1e-30), all.squared_weight / all.weight});
  }

 private:
  using Entry = std::pair<uint64_t, uint32_t>;
  using Run = std::span<const Entry>;
  static constexpr int kFacingShift = 48;

  Catch sum(Run run) const {
    Catch total;
    for (const auto& [key, vertex] : run) total += catches_[vertex];
    return total;
  }

  static Run first_cell(Run run, int shift) {
    const auto end = std::ranges::partition_point(
        run, [&](Entry entry) { return entry.first >> shift == run[0].first >> shift; });
    return {run.begin(), end};
  }

  static bool is_leaf(Run run) {
    for (size_t places = 0; places < kPlacesOfLeaf && !run.empty(); ++places)
      run = run.subspan(first_cell(run, 0).size());
    return run.empty();
  }

  void descend(Run run, int shift, Density density) {
    const bool is_last = is_leaf(run);
    for (Run left = run; !left.empty();) {
      const Run cell = first_cell(left, is_last ? 0 : shift);
      left = left.subspan(cell.size());
      const Density own = cell.size() == run.size() ? density : density.within(sum(cell));
      if (!is_last) {
        descend(cell, shift - 3, own);
        continue;
      }
      for (const auto& [key, vertex] : cell)
        drift_[vertex] = static_cast<float>(std::min(std::max(own.value, density.value), 1.0));
    }
  }

  std::span<const Catch> catches_;
  std::span<float> drift_;
  std::vector<Entry> entries_;
};

// A speck far from other surfaces says nothing by catching no particle, so it counts as changed.
void distrust_specks(const Mesh& mesh, std::span<const double> areas, double least_area,
                     std::span<float> drift) {
  const double side = std::max(2 * std::sqrt(least_area), 1e-6);
  const auto key_of = [&](uint32_t v, glm::ivec3 step) {
    const glm::u64vec3 cell =
        glm::i64vec3(glm::floor(glm::dvec3(mesh.position(v)) / side)) + glm::i64vec3(step);
    return (cell.x << 42) + (cell.y << 21) + cell.z;
  };
  std::unordered_map<uint64_t, double> by_cell;
  for (uint32_t v = 0; v < areas.size(); ++v) by_cell[key_of(v, {})] += areas[v];
  parallel_for_batched(areas.size(), [&](size_t v) {
    double near = 0;
    for (int around = 13; around < 13 + 27 && near < least_area; ++around) {
      const auto cell = by_cell.find(
          key_of(static_cast<uint32_t>(v), glm::ivec3(around / 9, around / 3, around) % 3 - 1));
      if (cell != by_cell.end()) near += cell->second;
    }
    if (near < least_area) drift[v] = 1;
  });
}

}  // namespace

void spread_over_rings(const Mesh& mesh, std::span<const uint32_t> places, int rings, float factor,
                       std::vector<float>& values) {
  std::vector<float> by_place(places.size());
  for (size_t v = 0; v < places.size(); ++v)
    by_place[places[v]] = std::max(by_place[places[v]], values[v]);
  for (int ring = 0; ring < rings; ++ring) {
    const std::vector<float> before = by_place;
    for (const kernel::Triangle& triangle : mesh.triangles) {
      if (!mesh.has_sites(triangle)) continue;
      const auto [a, b, c] = std::array{places[triangle.vertex[0]], places[triangle.vertex[1]],
                                        places[triangle.vertex[2]]};
      const float passed = factor * std::max({before[a], before[b], before[c]});
      for (const uint32_t place : {a, b, c}) by_place[place] = std::max(by_place[place], passed);
    }
  }
  for (size_t v = 0; v < places.size(); ++v) values[v] = by_place[places[v]];
}

std::vector<float> estimate_drift(const Mesh& mesh, std::span<const uint32_t> twins,
                                  std::span<const uint32_t> places, const ChangedLight& light,
                                  Fit fit) {
  std::vector<double> areas(twins.size());
  for (const kernel::Triangle& triangle : mesh.triangles) {
    if (!mesh.has_sites(triangle)) continue;
    const double third = mesh.area(triangle) / 3;
    for (const uint32_t vertex : triangle.vertex) areas[vertex] += third;
  }
  std::vector<Catch> catches(twins.size());
  std::vector<float> drift(twins.size());
  DensityTree tree(catches, drift);
  for (uint32_t v = 0; v < twins.size(); ++v) {
    if (twins[v] == VB_NONE) continue;
    catches[v] = {areas[v], light.weights[v], light.squared_weights[v]};
    tree.add(v, mesh.position(v), mesh.normal(v));
  }
  tree.estimate();
  if (fit == Fit::kSurface) spread_over_rings(mesh, places, kRingsOfFit, kPassedOnByFit, drift);
  if (fit != Fit::kArea) {
    // A vertex may stand for one point of its large triangles, or for the little of them that is
    // seen. All that they have caught may have fallen there.
    const double spot = fit == Fit::kPoint ? light.least_area / kSpotsOfSurface : light.most_area;
    for (size_t v = 0; v < drift.size(); ++v) {
      if (areas[v] > spot)
        drift[v] = std::max(drift[v], static_cast<float>(std::min(light.weights[v] / spot, 1.0)));
    }
  }
  if (light.coarseness > 0)
    distrust_specks(mesh, areas, kSamplesToBeSeen * light.coarseness, drift);
  return drift;
}

}  // namespace vbake
