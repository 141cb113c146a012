#include "bake/compare/local_changes.h"

#include <numbers>
#include <set>

#include "bake/compare/align.h"
#include "bake/compare/false_alarms.h"
#include "bake/parallel.h"
#include "bake/settings/outputs.h"

namespace vbake {
namespace {

// A local change below this share of the light there cannot be seen, and always passes.
constexpr double kLeastLocalChange = 0.02;
// The degrees of freedom in the noise of a neighbourhood, fitted to the tails between seeds. Even
// one site's noise is pooled with that of the sites around it.
constexpr double kPooledDegrees = 4;
constexpr double kDegreesPerSite = 4;
// In the dark a direction hangs on a few rays, so its tails are heavier.
constexpr double kDegreesOfDirections = 0.5;
// Two meshes hold the same light at other points. A few sites cannot show what that adds to the
// noise, and more of them add this share of what random points would.
constexpr double kFewestRemeshedSites = 3.5;
constexpr double kRemeshingDeviation = 0.5;

constexpr double kLowestThreshold = 3;

// One part's light in both bakes.
struct LightPair {
  PartLight before;
  PartLight after;
  bool has_same_mesh = false;
};

LightPair measure_pair(const Baseline& before, const Baseline& after, PartMatch match,
                       std::span<const std::string> outputs, bool has_moved,
                       glm::dvec3 asset_offset) {
  const Placement& old = before.summary.placements[match.before];
  const Placement& now = after.summary.placements[match.after];
  if (before.result && after.result && has_same_vertices(*before.result, *after.result, match)) {
    const GriddedPart part(*after.result, match.after, PartGrid(now.bounds));
    const std::vector<NeighbourhoodCode> codes = part.list_codes();
    return {part.measure(codes, *before.result, match.before, outputs),
            part.measure(codes, *after.result, match.after, outputs), true};
  }
  if (has_moved) return {};
  LightPair pair{{}, {}, old.mesh_hash == now.mesh_hash};
  if (!before.result) pair.before = before.summary.kept_light[match.before];
  if (!after.result) pair.after = after.summary.kept_light[match.after];
  // Each digest has a grid of its own, and those agree only where the bounds do.
  if (!before.result && !after.result)
    return glm::distance(old.bounds.high - old.bounds.low, now.bounds.high - now.bounds.low) <=
                   1e-3 * old.bounds.diagonal()
               ? pair
               : LightPair();

  // A digest's side sets the grid and the codes, or else the old side does.
  const bool old_leads = after.result.has_value();
  std::vector<NeighbourhoodCode> codes;
  for (const Neighbourhood& own : (old_leads ? pair.before : pair.after).neighbourhoods)
    codes.push_back(own.code);
  if (before.result && after.result) {
    const GriddedPart part(*before.result, match.before, PartGrid(old.bounds));
    codes = part.list_codes();
    pair.before = part.measure(codes, *before.result, match.before, outputs);
  }
  PartGrid grid((old_leads ? old : now).bounds);
  grid.low += old_leads ? asset_offset : -asset_offset;
  if (pair.has_same_mesh) grid = PartGrid((old_leads ? now : old).bounds);  // which is not rounded
  const Result& result = (old_leads ? after : before).result.value();
  const size_t part = old_leads ? match.after : match.before;
  (old_leads ? pair.after : pair.before) =
      GriddedPart(result, part, grid).measure(codes, result, part, outputs);
  return pair;
}

// A neighbourhood that both bakes have.
struct SharedNeighbourhood {
  size_t before = 0;
  size_t after = 0;
  bool is_remeshed = false;
  double rate = 0;  // of false alarms, for all outputs together
  double degrees_of_freedom = 0;
};

bool overlap(const Bounds& a, const Bounds& b) {
  return glm::all(glm::lessThanEqual(glm::max(a.low, b.low), glm::min(a.high, b.high)));
}

// A part's share of the rate of false alarms. Light is likely to change round what has moved, and
// nothing moves between two seeds, so those places share a second rate among themselves.
struct Allowance {
  double rate = 0;
  double rate_near_moves = 0;
  std::vector<Bounds> near_moves;
};

std::vector<Allowance> share_rate(const Summary& after, std::span<const PartMatch> matches,
                                  const Moves& moves) {
  constexpr size_t kMostMoves = 32;
  std::vector<Allowance> allowances(matches.size());
  double all_widths = 1e-300;
  double parts_near_moves = 0;
  const auto widths_of = [&](PartMatch match) {
    return std::sqrt(after.placements[match.after].area * after.vertex_counts[match.after]);
  };
  for (size_t m = 0; m < matches.size(); ++m) {
    all_widths += widths_of(matches[m]);
    for (const Move& move :
         std::span(moves.parts).first(std::min(moves.parts.size(), kMostMoves))) {
      const double reach = move.swept.diagonal() / 2;
      const Bounds near{move.swept.low - reach, move.swept.high + reach};
      if (overlap(near, after.placements[matches[m].after].bounds))
        allowances[m].near_moves.push_back(near);
    }
    if (!allowances[m].near_moves.empty()) ++parts_near_moves;
  }
  for (size_t m = 0; m < matches.size(); ++m) {
    allowances[m].rate =
        kRateOfNeighbourhoods *
        (1 / static_cast<double>(matches.size()) + widths_of(matches[m]) / all_widths) / 2;
    allowances[m].rate_near_moves = kFalseAlarmRate / std::max(parts_near_moves, 1.0);
  }
  return allowances;
}

// Each gets a share of the allowance by its width, since a wide change matters more.
std::vector<SharedNeighbourhood> share_neighbourhoods(const LightPair& pair,
                                                      const Allowance& allowance) {
  const std::vector<Neighbourhood>& old = pair.before.neighbourhoods;
  const std::vector<Neighbourhood>& now = pair.after.neighbourhoods;
  std::vector<SharedNeighbourhood> shared;
  const auto is_near_move = [&](const Neighbourhood& own) {
    return std::ranges::any_of(allowance.near_moves, [&](const Bounds& near) {
      return overlap(near, {own.centre, own.centre});
    });
  };
  double widths = 0;
  double widths_near_moves = 0;
  for (size_t b = 0, a = 0; a < now.size(); ++a) {
    while (b < old.size() && old[b].code < now[a].code) ++b;
    if (b == old.size() || old[b].code != now[a].code) continue;
    // A site changes its facing when its normal does.
    const bool is_remeshed = !pair.has_same_mesh || std::abs(old[b].sites - now[a].sites) > 0.51F ||
                             std::abs(old[b].area - now[a].area) > 0.025 * now[a].area;
    if (is_remeshed && std::min(old[b].sites, now[a].sites) < kFewestRemeshedSites) continue;
    shared.push_back({b, a, is_remeshed});
    widths += std::sqrt(now[a].area);
    if (is_near_move(now[a])) widths_near_moves += std::sqrt(now[a].area);
  }
  for (SharedNeighbourhood& own : shared) {
    const Neighbourhood& is = now[own.after];
    own.rate = std::sqrt(is.area) *
               (allowance.rate / widths +
                (is_near_move(is) ? allowance.rate_near_moves / widths_near_moves : 0));
    own.degrees_of_freedom =
        kPooledDegrees + kDegreesPerSite * std::min(old[own.before].sites, is.sites);
  }
  return shared;
}

double largest_feature(glm::vec3 v) {
  return std::max({v.x, v.y, v.z}, [](float a, float b) { return std::abs(a) < std::abs(b); });
}

LocalTest test_output(const LightPair& pair, std::span<const SharedNeighbourhood> shared,
                      const std::string& output, double level, double share_of_rate) {
  const double share_of_degrees = output_of(output).is_directional() ? kDegreesOfDirections : 1;
  const std::vector<LocalLight>& old_light = pair.before.outputs.at(output);
  const std::vector<LocalLight>& new_light = pair.after.outputs.at(output);
  const auto rank = [](const LocalChange& own) {
    return own.score() > 1 ? std::pair(1.0, std::abs(own.change)) : std::pair(own.score(), 0.0);
  };
  const auto square = [](double x) { return x * x; };
  LocalTest test;
  for (const auto& [b, a, is_remeshed, rate, degrees_of_freedom] : shared) {
    const LocalLight& old = old_light[b];
    const LocalLight& now = new_light[a];
    const Neighbourhood& was = pair.before.neighbourhoods[b];
    const Neighbourhood& is = pair.after.neighbourhoods[a];
    const double light = std::max(
        {std::abs(largest_feature(old.means)), std::abs(largest_feature(now.means)), level / 4});
    double variance = square(old.noise) + square(now.noise);
    double least = kLeastLocalChange * light;
    if (is_remeshed) {
      variance += square(kRemeshingDeviation) *
                  (square(old.spread) / was.sites + square(now.spread) / is.sites);
      // Surface that came into the cell, or left it, may have had any light.
      least += std::abs(is.area - was.area) / std::max(is.area, was.area) *
               std::max({light, double{old.spread}, double{now.spread}});
    }
    const double change = largest_feature(now.means - old.means);
    // Most cannot matter even at the lowest of thresholds, which spares finding theirs.
    if (std::abs(change) <
        std::min(test.score, 1.0) * (kLowestThreshold * std::sqrt(variance) + least))
      continue;
    const double threshold =
        student_threshold(rate * share_of_rate, degrees_of_freedom * share_of_degrees);
    const LocalChange own{change, threshold * std::sqrt(variance) + least, is.centre,
                          std::sqrt(is.area / std::numbers::pi)};
    test.score = std::max(test.score, own.score());
    if (rank(own) >= rank(test.worst)) test.worst = own;
  }
  return test;
}

}  // namespace

std::vector<std::map<std::string, LocalTest>> test_neighbourhoods(
    const Baseline& before, const Baseline& after, std::span<const PartMatch> matches,
    std::vector<std::string> outputs, const Moves& moves) {
  std::erase_if(outputs, [&](const std::string& name) {
    return std::ranges::count(before.summary.local_outputs, name) == 0 ||
           std::ranges::count(after.summary.local_outputs, name) == 0;
  });
  std::vector<std::map<std::string, LocalTest>> tests(matches.size());
  if (outputs.empty()) return tests;
  std::set<std::string> moved;
  for (const Move& move : moves.parts) moved.insert(move.part);
  const std::vector<Allowance> allowances = share_rate(after.summary, matches, moves);
  parallel_for(matches.size(), [&](size_t m) {
    const LightPair pair = measure_pair(before, after, matches[m], outputs,
                                        moved.contains(after.summary.paths[matches[m].after]),
                                        moves.asset_offset.value_or(glm::dvec3(0)));
    const std::vector<SharedNeighbourhood> shared = share_neighbourhoods(pair, allowances[m]);
    if (shared.empty()) return;
    for (const std::string& name : outputs) {
      const OutputSummary& output = after.summary.outputs.at(name);
      tests[m][name] = test_output(
          pair, shared, name, std::max(before.summary.outputs.at(name).level, output.level),
          1.0 / output.count_features() / static_cast<double>(outputs.size()));
    }
  });
  return tests;
}

}  // namespace vbake
