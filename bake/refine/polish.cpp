#include "bake/refine/polish.h"

#include <bit>

#include "bake/parallel.h"
#include "bake/refine/probe_fit.h"

namespace vbake {
namespace {

// In standard errors of its gain: what a flip must gain, and what it may lose to be e times
// rounder.
constexpr double kFlipEvidence = 0.1;
constexpr double kWorthOfRoundness = 0.5;
constexpr float kSlideEvidence = 2;    // times the gain that noise alone would give
constexpr float kLongestSlide = 0.3F;  // as a share of the edge
constexpr float kRelaxation = 0.9F;

// Twice a triangle's area over the sum of its squared sides: 0.29 if they are equal.
double roundness_of(glm::dvec3 a, glm::dvec3 b, glm::dvec3 c) {
  return glm::length(glm::cross(b - a, c - a)) /
         (glm::dot(b - a, b - a) + glm::dot(c - b, c - b) + glm::dot(a - c, a - c));
}

// The edge runs from a to b. Its facets have c and d opposite it.
bool should_flip(const SplitMesh& mesh, HalfEdge edge) {
  const HalfEdge twin = mesh.next_along(edge);
  const Facet& first = mesh.facets[facet_of(edge)];
  const Facet& second = mesh.facets[facet_of(twin)];
  const glm::dvec3 at_c = first.at[corner_of(edge, 2)];
  const glm::dvec3 at_d = second.at[corner_of(twin, 2)];
  const glm::dmat3 new_first(first.at[corner_of(edge)], at_d, at_c);
  const glm::dmat3 new_second(second.at[corner_of(twin)], at_c, at_d);
  if (glm::determinant(new_first) <= 0 || glm::determinant(new_second) <= 0) return false;
  const glm::dvec3 a = mesh.position_at(edge);
  const glm::dvec3 b = mesh.position_at(twin);
  const glm::dvec3 c = mesh.position_at(edge, 2);
  const glm::dvec3 d = mesh.position_at(twin, 2);
  const double thinnest =
      std::min(SplitMesh::height_of({a, b, c}), SplitMesh::height_of({a, b, d}));
  const double new_thinnest =
      std::min(SplitMesh::height_of({a, c, d}), SplitMesh::height_of({b, c, d}));
  if (thinnest < mesh.rounding_of(first.source)) return new_thinnest > thinnest;
  if (new_thinnest < std::min(thinnest, mesh.resolution_of(first.source) / 2)) return false;
  if (mesh.cut_between(edge, twin)) return false;
  if (mesh.cut_between(turn(edge, 2), turn(twin, 2))) return true;

  // The flip adds a pyramid, whose tip is where the diagonals cross.
  const glm::dvec3 d_in_first = glm::inverse(first.at) * at_d;
  const double towards_d = 1 / (1 - d_in_first[corner_of(edge, 2)]);
  const auto towards_b = static_cast<float>(towards_d * d_in_first[corner_of(edge, 1)]);
  const auto value_at = [&](const Facet& facet, HalfEdge side, int step) {
    return mesh.values[facet.sites[corner_of(side, step)]];
  };
  const glm::vec4 tip =
      glm::mix(value_at(first, edge, 2), value_at(second, twin, 2), static_cast<float>(towards_d)) -
      glm::mix(value_at(first, edge, 0), value_at(first, edge, 1), towards_b);
  float gain = 0;
  float variance = 0;
  for (const HalfEdge side : {edge, twin}) {
    const Facet& facet = mesh.facets[facet_of(side)];
    const Residuals residual_of(mesh, facet);
    const int corner_a = corner_of(side, side == edge ? 0 : 1);
    const int corner_b = corner_of(side, side == edge ? 1 : 0);
    for (const Probe& probe : facet.probes) {
      const float height =
          std::min(probe.hats[corner_a] / (1 - towards_b), probe.hats[corner_b] / towards_b);
      const glm::vec4 residual = residual_of(probe);
      gain += probe.weight * height * glm::dot(tip, 2.0F * residual - tip * height);
      variance += 4 * height * height * residual_of.variance_of(probe, residual);
    }
  }
  const double rounder = std::min(roundness_of(a, d, c), roundness_of(b, c, d)) /
                         std::min(roundness_of(a, b, c), roundness_of(b, a, d));
  const double doubt = std::sqrt(variance * glm::dot(tip, tip)) + 1e-15;
  return gain > doubt * (kFlipEvidence - kWorthOfRoundness * std::log(rounder));
}

// The facets around a place, and their probes' sums by the place's hat.
class Star {
 public:
  Star(SplitMesh& mesh, std::span<const HalfEdge> sides) : mesh_(mesh), sides_(sides) {
    for (const HalfEdge side : sides) {
      const Facet& facet = mesh.facets[facet_of(side)];
      const Residuals residual_of(mesh, facet);
      Arm& arm = arms_.emplace_back();
      arm.site = facet.sites[corner_of(side)];
      arm.to_hats = glm::inverse(facet.at);
      for (const Probe& probe : facet.probes) {
        const float hat = probe.hats[corner_of(side)];
        const glm::vec4 residual = residual_of(probe);
        arm.residual += residual * (hat * probe.weight);
        arm.square += hat * hat * probe.weight;
        arm.variance += hat * hat * residual_of.variance_of(probe, residual);
      }
    }
  }

  // Gives the place's sites the values that fit best while all others stay.
  void relax() {
    std::vector<glm::vec4> means;
    for (const Arm& arm : arms_) means.push_back(arm.residual / std::max(arm.square, 1e-30F));
    std::vector<glm::vec4> values;
    for (size_t i = 0; i < arms_.size(); ++i) {
      const glm::vec4 rise = mean_of_site(means, i) * kRelaxation;
      values.push_back(mesh_.values[arms_[i].site] + rise);
      arms_[i].residual -= rise * arms_[i].square;
    }
    for (size_t i = 0; i < arms_.size(); ++i) mesh_.values[arms_[i].site] = values[i];
  }

  struct Slide {
    float gain = 0;
    std::vector<glm::dvec3> to{};
    std::vector<glm::vec4> rises{};  // of each side's site
  };

  // One Gauss-Newton step towards the corner `step` after the start of `lead`. It has no gain if
  // the place may not go that way.
  Slide try_slide(HalfEdge lead, int step) const {
    const Place& place = mesh_.places[mesh_.place_at(lead)];
    const uint32_t target = mesh_.place_at(lead, step);
    if (place.is_corner() ||
        (place.cut_sides[0] != glm::vec3(0) && !mesh_.cut_between(lead, turn(lead, step))))
      return {};
    Slide slide;
    std::vector<glm::vec4> slopes;
    for (size_t i = 0; i < sides_.size(); ++i) {
      const Facet& facet = mesh_.facets[facet_of(sides_[i])];
      const glm::dvec3 from = facet.at[corner_of(sides_[i])];
      const std::optional<glm::dvec3> to = find_in_source(target, facet.source);
      // A place on a source's edge stays on it.
      if (!to || glm::dot(*to, glm::dvec3(glm::equal(from, glm::dvec3(0)))) != 0) return {};
      slide.to.push_back(*to);
      slopes.push_back(Residuals(mesh_, facet).change(arms_[i].to_hats * (*to - from)));
    }
    float pull = 0;
    float stiffness = 1e-30F;
    float variance = 0;
    for (size_t i = 0; i < sides_.size(); ++i) {
      const glm::vec4 change = slide.rises.emplace_back(mean_of_site(slopes, i)) - slopes[i];
      pull += glm::dot(change, arms_[i].residual);
      stiffness += glm::dot(change, change) * arms_[i].square;
      variance += glm::dot(change, change) * arms_[i].variance;
    }
    if (pull <= 0 || pull * pull < kSlideEvidence * variance) return {};
    const float share = std::min(pull / stiffness, kLongestSlide);
    for (size_t i = 0; i < sides_.size(); ++i) {
      const Facet& facet = mesh_.facets[facet_of(sides_[i])];
      glm::dmat3 at = facet.at;
      glm::dvec3& own = at[corner_of(sides_[i])];
      slide.to[i] = own = own * (1.0 - share) + slide.to[i] * double{share};
      slide.rises[i] *= share;
      // A facet that is too thin already must not grow thinner.
      const glm::dmat3 corners = mesh_.corners_of(facet.source);
      if (!mesh_.is_sound(facet.source, at) &&
          (glm::determinant(at) <= 0 ||
           SplitMesh::height_of(corners * at) < SplitMesh::height_of(corners * facet.at)))
        return {};
    }
    slide.gain = share * (2 * pull - share * stiffness);
    return slide;
  }

 private:
  struct Arm {
    uint32_t site = 0;
    glm::dmat3 to_hats{1};
    glm::vec4 residual{0};
    float square = 0;
    float variance = 0;
  };

  std::optional<glm::dvec3> find_in_source(uint32_t place, uint32_t source) const {
    for (const HalfEdge side : sides_) {
      const Facet& facet = mesh_.facets[facet_of(side)];
      for (int step = 1; step < 3 && facet.source == source; ++step) {
        if (mesh_.place_at(side, step) == place) return facet.at[corner_of(side, step)];
      }
    }
    return {};
  }

  glm::vec4 mean_of_site(std::span<const glm::vec4> slopes, size_t arm) const {
    glm::vec4 sum(0);
    float total = 1e-30F;
    for (size_t i = 0; i < arms_.size(); ++i) {
      if (arms_[i].site != arms_[arm].site) continue;
      sum += slopes[i] * arms_[i].square;
      total += arms_[i].square;
    }
    return sum / total;
  }

  SplitMesh& mesh_;
  std::span<const HalfEdge> sides_;
  std::vector<Arm> arms_;
};

Star::Slide find_best_slide(SplitMesh& mesh, std::span<const HalfEdge> sides) {
  Star star(mesh, sides);
  star.relax();
  Star::Slide best;
  std::vector<uint32_t> tried;
  for (const HalfEdge side : sides) {
    for (const int step : {1, 2}) {
      if (std::ranges::count(tried, mesh.place_at(side, step)) > 0) continue;
      tried.push_back(mesh.place_at(side, step));
      Star::Slide slide = star.try_slide(side, step);
      if (slide.gain > best.gain) best = std::move(slide);
    }
  }
  return best;
}

}  // namespace

void flip_edges(SplitMesh& mesh) {
  std::vector<uint8_t> wanted(3 * mesh.facets.size());
  parallel_for_batched(wanted.size(), [&](size_t i) {
    const auto edge = static_cast<HalfEdge>(i);
    wanted[i] =
        edge < mesh.next_along(edge) && mesh.is_inner(edge) && should_flip(mesh, edge) ? 1 : 0;
  });
  // An earlier flip may have changed the edge.
  for (HalfEdge edge = 0; edge < wanted.size(); ++edge) {
    if (wanted[edge] != 0 && mesh.is_inner(edge) && should_flip(mesh, edge)) mesh.flip(edge);
  }
}

void slide_vertices(SplitMesh& mesh) {
  constexpr size_t kLargestStar = 24;
  const std::vector<std::vector<HalfEdge>> stars = mesh.list_new_stars();
  // The stars of one colour share no facet, so they slide at once.
  std::vector<std::vector<uint32_t>> by_color(32);
  std::vector<uint32_t> used(mesh.facets.size());
  for (uint32_t star = 0; star < stars.size(); ++star) {
    uint32_t taken = 0;
    for (const HalfEdge side : stars[star]) taken |= used[facet_of(side)];
    if (stars[star].size() > kLargestStar || ~taken == 0) continue;
    const auto color = static_cast<size_t>(std::countr_one(taken));
    by_color[color].push_back(star);
    for (const HalfEdge side : stars[star]) used[facet_of(side)] |= 1U << color;
  }
  for (const std::vector<uint32_t>& own : by_color) {
    if (own.empty()) break;
    parallel_for(own.size(), [&](size_t i) {
      const std::vector<HalfEdge>& sides = stars[own[i]];
      const Star::Slide slide = find_best_slide(mesh, sides);
      if (slide.gain == 0) return;
      mesh.move(sides, slide.to);
      std::vector<uint32_t> raised;
      for (size_t s = 0; s < sides.size(); ++s) {
        const uint32_t site = mesh.facets[facet_of(sides[s])].sites[corner_of(sides[s])];
        if (std::ranges::count(raised, site) == 0)
          mesh.values[raised.emplace_back(site)] += slide.rises[s];
      }
    });
  }
}

}  // namespace vbake
