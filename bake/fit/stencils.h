#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "bake/parallel.h"

namespace vbake {

inline constexpr size_t kSitesPerRun = 16384;

// A weighted sum of N sites' values that is zero for smooth light. Its square is a spring between
// each pair of the sites.
template <size_t N>
struct Stencil {
  std::array<uint32_t, N> sites{};
  std::array<float, N> weights{};                 // they sum to 0, and their squares to 1
  std::array<uint32_t, N*(N - 1) / 2> springs{};  // for the pairs 01, 02, 03, 12 and so on
};

// Stencils in an order that lets them add to their sites and springs on many threads.
template <size_t N>
class StencilList {
 public:
  StencilList() = default;

  // Each run lies mostly in its own range of kSitesPerRun sites.
  explicit StencilList(std::vector<std::vector<Stencil<N>>> runs);

  size_t size() const { return firsts_.back(); }

  // Calls visit(index, stencil) for each. Two that share a site are always visited in one order,
  // and never at once.
  template <class Visit>
  void for_each(const Visit& visit) const;

 private:
  std::vector<std::vector<Stencil<N>>> runs_;  // the last has those that span two ranges
  std::vector<size_t> firsts_{0};
};

template <size_t N>
StencilList<N>::StencilList(std::vector<std::vector<Stencil<N>>> runs) : runs_(std::move(runs)) {
  std::vector<std::vector<Stencil<N>>> spanning(runs_.size());
  parallel_for(runs_.size(), [&](size_t run) {
    std::erase_if(runs_[run], [&](const Stencil<N>& stencil) {
      if (std::ranges::all_of(stencil.sites,
                              [&](uint32_t site) { return site / kSitesPerRun == run; }))
        return false;
      spanning[run].push_back(stencil);
      return true;
    });
  });
  runs_.emplace_back();
  for (const auto& some : spanning)
    runs_.back().insert(runs_.back().end(), some.begin(), some.end());
  for (const auto& run : runs_) firsts_.push_back(firsts_.back() + run.size());
}

template <size_t N>
template <class Visit>
void StencilList<N>::for_each(const Visit& visit) const {
  const auto visit_run = [&](size_t run) {
    size_t index = firsts_[run];
    for (const Stencil<N>& stencil : runs_[run]) visit(index++, stencil);
  };
  parallel_for(runs_.size() - 1, visit_run);
  visit_run(runs_.size() - 1);
}

}  // namespace vbake
