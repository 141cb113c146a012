#include "bake/compare/local_changes.h"

#include <numbers>

#include "bake/compare/false_alarms.h"
#include "bake/compare/light_pair.h"
#include "bake/parallel.h"
#include "bake/settings/outputs.h"

namespace vbake {
namespace {

// A local change below this share of the light there, or of half the usual light, cannot be seen,
// and always passes.
constexpr double kLeastLocalChange = 0.03;
// The degrees of freedom in the noise of a neighbourhood, fitted to the tails between seeds. Even
// one site's noise is pooled with that of the sites around it.
constexpr double kPooledDegrees = 4;
constexpr double kDegreesPerSite = 4;
// In the dark a direction hangs on a few rays, so its tails are heavier.
constexpr double kDegreesOfDirections = 0.5;
// Two meshes fit the same light a little differently. The fewer sites they have in a neighbourhood,
// the more of its spread that can come to. A few vertices cannot show their spread, and a
// speck of a triangle is all interpolation.
constexpr double kRemeshingShareOfSpread = 3;
constexpr double kFewestSitesAtVertices = 3.5;
constexpr double kFewestSitesOverTriangles = 0.1;
constexpr double kMostAreaChange = 0.5;

constexpr NeighbourhoodCode kWholePart = 010;
constexpr double kLowestThreshold = 3;  // in deviations; a heat map takes off as many
constexpr double kScoreOfFirstHeat = 0.6;

// A neighbourhood that both bakes have.
struct SharedNeighbourhood {
  size_t before = 0;
  size_t after = 0;
  bool is_remeshed = false;
  double rate = 0;  // of false alarms, for all outputs together
};

double fewest_sites(Sampling sampling) {
  return sampling == Sampling::kAtVertices ? kFewestSitesAtVertices : kFewestSitesOverTriangles;
}

double change_of_area(const Neighbourhood& a, const Neighbourhood& b) {
  return std::abs(a.area - b.area) / std::max(a.area, b.area);
}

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
    allowances[m].rate_near_moves =
        (moves.fail ? kRateOfWrongPlaces : kFalseAlarmRate) / std::max(parts_near_moves, 1.0);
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
    // A site changes its facing when its normal does. A digest rounds both numbers.
    const bool is_remeshed = !pair.has_same_triangles ||
                             std::abs(old[b].sites - now[a].sites) > 0.1F * now[a].sites ||
                             change_of_area(old[b], now[a]) > 0.025;
    if (is_remeshed && (old[b].sites < fewest_sites(pair.samplings[0]) ||
                        now[a].sites < fewest_sites(pair.samplings[1]) ||
                        change_of_area(old[b], now[a]) > kMostAreaChange))
      continue;
    shared.push_back({b, a, is_remeshed});
    widths += std::sqrt(now[a].area);
    if (is_near_move(now[a])) widths_near_moves += std::sqrt(now[a].area);
  }
  for (SharedNeighbourhood& own : shared) {
    const Neighbourhood& is = now[own.after];
    own.rate = std::sqrt(is.area) *
               (allowance.rate / widths +
                (is_near_move(is) ? allowance.rate_near_moves / widths_near_moves : 0));
  }
  return shared;
}

double degrees_of_freedom(const Neighbourhood& own) {
  return kPooledDegrees + kDegreesPerSite * own.sites;
}

// A wide neighbourhood may be sure of a change whose peak only a narrow one can show.
std::vector<float> spread_heat(const LightPair& pair, std::span<const float> certainties,
                               std::span<const float> excesses) {
  const std::vector<NeighbourhoodCode> codes = list_codes(pair.after);
  std::vector<float> heat = pair.new_part.value().spread_largest(codes, excesses);
  std::ranges::transform(heat, pair.new_part.value().spread_largest(codes, certainties),
                         heat.begin(), std::multiplies());
  return heat;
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
  std::vector<float> certainties(new_light.size());
  std::vector<float> excesses(new_light.size());
  for (const auto& [b, a, is_remeshed, rate] : shared) {
    const LocalLight& old = old_light[b];
    const LocalLight& now = new_light[a];
    const Neighbourhood& was = pair.before.neighbourhoods[b];
    const Neighbourhood& is = pair.after.neighbourhoods[a];
    const double light = std::max(
        {std::abs(largest_feature(old.means)), std::abs(largest_feature(now.means)), level / 2});
    const double variance = square(old.noise) + square(now.noise);
    double least = kLeastLocalChange * light;
    const double leeway =
        is_remeshed ? std::sqrt(square(old.spread) / was.sites + square(now.spread) / is.sites) : 0;
    least += kRemeshingShareOfSpread * leeway;
    if (is.code == kWholePart) test.leeway_of_mesh = leeway;
    // Surface that came into the cell, or left it, had light of its own.
    if (is_remeshed || !pair.has_same_positions)
      least += 2 * change_of_area(was, is) * std::max(old.spread, now.spread);
    const double change = largest_feature(now.means - old.means);
    excesses[a] = static_cast<float>(std::abs(change) - kLowestThreshold * std::sqrt(variance));
    // Most cannot matter even at the lowest of thresholds, which spares finding theirs.
    if (std::abs(change) <
        std::min(test.score, kScoreOfFirstHeat) * (kLowestThreshold * std::sqrt(variance) + least))
      continue;
    // The noisier bake's sites count for more.
    const double old_share = variance > 0 ? square(old.noise) / variance : 0.5;
    const double degrees =
        1 / (old_share / degrees_of_freedom(was) + (1 - old_share) / degrees_of_freedom(is));
    const double threshold = student_threshold(rate * share_of_rate, degrees * share_of_degrees);
    const LocalChange own{change, threshold * std::sqrt(variance) + least, is.centre,
                          std::sqrt(is.area / std::numbers::pi)};
    if (own.score() > kScoreOfFirstHeat)
      certainties[a] = static_cast<float>(
          std::min((own.score() - kScoreOfFirstHeat) / (1 - kScoreOfFirstHeat), 1.0));
    test.score = std::max(test.score, own.score());
    if (rank(own) >= rank(test.worst)) test.worst = own;
  }
  if (pair.new_part && test.score > kScoreOfFirstHeat)
    test.heat = spread_heat(pair, certainties, excesses);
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
  std::map<std::string, std::optional<glm::dvec3>> offsets;
  for (const Move& move : moves.parts) offsets[move.part] = move.offset;
  const UsualNoise old_noise =
      before.result ? measure_usual_noise(*before.result, outputs) : UsualNoise();
  const UsualNoise new_noise =
      after.result ? measure_usual_noise(*after.result, outputs) : UsualNoise();
  const std::vector<Allowance> allowances = share_rate(after.summary, matches, moves);
  parallel_for(matches.size(), [&](size_t m) {
    const auto moved = offsets.find(after.summary.paths[matches[m].after]);
    const LightPair pair = measure_pair(
        {before, matches[m].before, old_noise}, {after, matches[m].after, new_noise},
        (moved == offsets.end() ? moves.asset_offset : moved->second).value_or(glm::dvec3(0)));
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
