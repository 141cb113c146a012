#include "bake/compare/moves.h"

#include "bake/compare/align.h"

namespace vbake {
namespace {

// Remeshing changes the area, and may move the bounds by this share of the part.
constexpr double kRemeshedShareOfPart = 0.05;
constexpr double kRemeshedShareOfArea = 1e-3;

// Points of a part that correspond in the two bakes, and how far they may go unnoticed.
struct Landmarks {
  std::vector<glm::dvec3> before;
  std::vector<glm::dvec3> after;
  bool are_vertices = false;
  double tolerance = 0;

  bool went_alike(glm::dvec3 offset) const {
    return std::ranges::equal(before, after, [&](glm::dvec3 from, glm::dvec3 to) {
      return glm::distance(from + offset, to) <= tolerance;
    });
  }
};

Landmarks list_landmarks(const Baseline& before, const Baseline& after, PartMatch match) {
  const Placement& old = before.summary.placements[match.before];
  const Placement& now = after.summary.placements[match.after];
  Landmarks marks{{old.centroid, old.bounds.low, old.bounds.high},
                  {now.centroid, now.bounds.low, now.bounds.high},
                  false,
                  least_move(now, after.summary.bounds)};
  if (!has_same_triangles(before.summary, after.summary, match)) {
    if (std::abs(now.area - old.area) > kRemeshedShareOfArea * old.area)
      marks.tolerance =
          kRemeshedShareOfPart * std::min(old.bounds.diagonal(), now.bounds.diagonal());
  } else if (before.result && after.result && old.positions_hash != now.positions_hash &&
             has_same_vertices(before, after, match)) {
    const auto from = positions_of(*before.result, match.before);
    const auto to = positions_of(*after.result, match.after);
    marks = {{from.begin(), from.end()}, {to.begin(), to.end()}, true, marks.tolerance};
  }
  return marks;
}

Move measure_move(const std::string& path, const Landmarks& marks) {
  const glm::dvec3 offset = marks.after[0] - marks.before[0];
  Move move{path, 0, {}, {glm::dvec3(HUGE_VAL), glm::dvec3(-HUGE_VAL)}, marks.after[0]};
  for (size_t i = 0; i < marks.after.size(); ++i) {
    const auto [from, to] = std::pair(marks.before[i], marks.after[i]);
    const double distance = glm::distance(from, to);
    if (marks.are_vertices && distance <= marks.tolerance) continue;
    move.swept = {glm::min(move.swept.low, glm::min(from, to)),
                  glm::max(move.swept.high, glm::max(from, to))};
    if (marks.are_vertices && distance > move.distance) move.position = to;
    move.distance = std::max(move.distance, distance);
  }
  if (marks.went_alike(offset))
    std::tie(move.offset, move.position) = std::pair(offset, move.swept.centre() + offset / 2.0);
  return move;
}

}  // namespace

Moves find_moves(const Baseline& before, const Baseline& after,
                 std::span<const PartMatch> matches) {
  if (before.summary.placements.empty() || after.summary.placements.empty()) return {};
  Moves moves;
  bool all_went_alike = true;
  for (const PartMatch match : matches) {
    if (before.summary.placements[match.before].area == 0 ||
        after.summary.placements[match.after].area == 0)
      continue;
    const Landmarks marks = list_landmarks(before, after, match);
    if (!moves.asset_offset) moves.asset_offset = marks.after[0] - marks.before[0];
    all_went_alike = all_went_alike && marks.went_alike(*moves.asset_offset);
    if (!marks.went_alike(glm::dvec3(0)))
      moves.parts.push_back(measure_move(after.summary.paths[match.after], marks));
  }
  if (all_went_alike && !moves.parts.empty()) return {moves.asset_offset, {}};
  std::ranges::stable_sort(moves.parts, std::greater(), &Move::distance);
  return {{}, moves.parts};
}

}  // namespace vbake
