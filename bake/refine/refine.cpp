// Works in rounds. Each adds probes, fits the mesh to them, splits the best edges and polishes.
#include "bake/refine/refine.h"

#include <cmath>

#include "bake/refine/choose_splits.h"
#include "bake/refine/corners.h"
#include "bake/refine/grading.h"
#include "bake/refine/polish.h"

namespace vbake {
namespace {

constexpr int kMostRounds = 64;
constexpr int kEmptyRounds = 3;
constexpr double kProbesPerVertex = 24;
constexpr double kLeastProbesPerRound = 15000;
constexpr double kGrowth = 0.45;  // of the new vertices, in a round
// In squares of the mean light, over the whole asset.
constexpr float kLeastScore = 1e-9F;
constexpr float kLargeGain = 2e-4F;

// How many vertices each round may add, and when to stop. Probes are in proportion to the vertices
// that are offered, which keeps the time in proportion to the budget.
class Schedule {
 public:
  // A round costs more on a large mesh, which therefore has fewer and larger ones.
  Schedule(uint32_t budget, uint32_t sites)
      : budget_(budget), first_quota_(std::max(0.15 * std::min(budget_, 0.1 * sites), 8.0)) {}

  double count_first_probes() const { return std::max(60 * first_quota_, 50000.0); }
  double count_probes() const { return std::max(kProbesPerVertex * quota(), kLeastProbesPerRound); }

  RoundLimits limits() const {
    return {static_cast<size_t>(quota()), static_cast<size_t>(budget_ - added_),
            std::max(last_.lowest_score / 8, kLeastScore)};
  }

  void count_in(size_t new_vertices) { added_ = static_cast<double>(new_vertices); }

  void end_round(size_t new_vertices, RoundGain gain) {
    const double offer = quota();
    const double made = static_cast<double>(new_vertices) - added_;
    offered_ += offer;
    // A round with the fewest probes is cheap, and a coarse mesh needs many such.
    charged_ += kProbesPerVertex * offer > kLeastProbesPerRound ? offer : made;
    added_ += made;
    empty_rounds_ = made == 0 ? empty_rounds_ + 1 : 0;
    ++rounds_;
    gained_ += gain.total;
    last_ = gain;
  }

  bool is_over() const {
    const bool is_noise_left =
        offered_ > std::max(12 * first_quota_, 3 * added_) && last_.total < gained_ / 100;
    return count_left() < 1 || rounds_ == kMostRounds || empty_rounds_ == kEmptyRounds ||
           is_noise_left;
  }

  double share_done() const { return 1 - std::max(count_left(), 0.0) / budget_; }

 private:
  // Rounds that find few vertices use up their probes early. They get more while they gain much.
  double count_left() const {
    const double allowed = last_.total > kLargeGain ? 2 : 1.1;
    return std::min(budget_ - added_, allowed * budget_ - charged_);
  }

  // The last vertices are spent in smaller rounds, so that they go where most is left to gain.
  double quota() const {
    const double left = count_left();
    return std::ceil(std::min(std::max(first_quota_, kGrowth * added_),
                              left < 0.15 * budget_ ? left : left / 2));
  }

  double budget_;
  double first_quota_;
  double added_ = 0;
  double offered_ = 0;
  double charged_ = 0;
  float gained_ = 0;
  RoundGain last_;
  int rounds_ = 0;
  int empty_rounds_ = 0;
};

void polish(SplitMesh& mesh, const SurfaceProbes& surface) {
  slide_vertices(mesh);
  flip_edges(mesh);
  square_corners(mesh, surface);
}

}  // namespace

ChosenVertices choose_new_vertices(RefineInput input, const RefineOptions& options,
                                   const std::function<void(double)>& progress) {
  SurfaceProbes surface(input, options);
  SplitMesh mesh(input, surface.sites());
  TJunctions junctions(mesh, input);
  Schedule schedule(options.budget, surface.sites());
  surface.add(mesh, {}, schedule.count_first_probes());
  FitErrors errors = fit_to_probes(mesh, options.isa);
  grade_huge_triangles(mesh, junctions, errors, options.budget / 4 * 3);
  schedule.count_in(mesh.count_new_vertices());
  while (!schedule.is_over()) {
    progress(schedule.share_done());
    surface.add(mesh, errors, schedule.count_probes());
    errors = fit_to_probes(mesh, options.isa);
    const RoundGain gain = split_best_edges(mesh, junctions, surface, errors, schedule.limits());
    schedule.end_round(mesh.count_new_vertices(), gain);
    polish(mesh, surface);
  }
  fit_to_probes(mesh, options.isa);
  polish(mesh, surface);
  flip_edges(mesh);
  return {mesh.finish(), surface.rays()};
}

}  // namespace vbake
