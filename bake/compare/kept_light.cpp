#include "bake/compare/kept_light.h"

#include <mutex>

#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "io/bad_input.h"
#include "io/packed_integers.h"

namespace vbake {
namespace {

constexpr size_t kKeptNeighbourhoods = 4096;
constexpr size_t kMostNeighbourhoodsRead = 1 << 20;
constexpr double kStepsPerLevel = 400;    // finer than the least local change that can fail
constexpr double kStepsPerDoubling = 32;  // of an area
constexpr double kSiteStepsPerDoubling = 4;
constexpr size_t kExtentColumns = 4;

// Directions and single bounces seldom change where all of the other outputs stay as they are.
std::vector<std::string> choose_outputs(const std::vector<std::string>& all) {
  std::vector<std::string> plain;
  std::ranges::copy_if(all, std::back_inserter(plain), [](const std::string& name) {
    const Output& output = output_of(name);
    return !output.is_directional() && !output.needs.each_bounce && output.shared_noise == 0;
  });
  return plain.empty() ? all : plain;
}

// The large ones show in a picture, and those of many sites can hold detail.
double importance_of(const Neighbourhood& own) { return own.area * own.sites; }

int64_t to_integer(double steps) { return std::llround(std::fmax(std::fmin(steps, 1e15), -1e15)); }

}  // namespace

void keep_light(const Result& result, Summary& summary) {
  summary.local_outputs = choose_outputs(summary.local_outputs);
  summary.kept_light.resize(result.parts.size());
  if (summary.local_outputs.empty()) return;
  // A part is gridded twice, since the grids of all parts together can take gigabytes.
  const auto grid_up = [&](size_t p) {
    return GriddedPart(result, p, PartGrid(summary.placements[p].bounds),
                       usual_sampling(summary.placements[p]));
  };
  using Ranked = std::tuple<double, size_t, NeighbourhoodCode>;
  const auto keep_best = [](std::vector<Ranked>& ranked) {
    const auto end =
        ranked.begin() + static_cast<ptrdiff_t>(std::min(ranked.size(), kKeptNeighbourhoods));
    std::ranges::nth_element(ranked, end);
    ranked.erase(end, ranked.end());
  };
  std::vector<Ranked> best;
  std::mutex mutex;
  parallel_for(result.parts.size(), [&](size_t p) {
    const GriddedPart part = grid_up(p);
    const PartLight all = part.measure(part.list_codes(), result, p, {});
    const std::lock_guard lock(mutex);
    for (const Neighbourhood& own : all.neighbourhoods)
      best.emplace_back(-importance_of(own), p, own.code);
    if (best.size() > 2 * kKeptNeighbourhoods) keep_best(best);
  });
  keep_best(best);
  std::vector<std::vector<NeighbourhoodCode>> codes(result.parts.size());
  for (const auto& [rank, p, code] : best) codes[p].push_back(code);
  const UsualNoise outputs = measure_usual_noise(result, summary.local_outputs);
  parallel_for(codes.size(), [&](size_t p) {
    std::ranges::sort(codes[p]);
    if (!codes[p].empty()) summary.kept_light[p] = grid_up(p).measure(codes[p], result, p, outputs);
  });
}

// A column for each kind of number, with differences wherever those are smaller.
PackedLight pack_kept_light(const Summary& summary) {
  PackedLight packed{summary.local_outputs, 0, ""};
  for (const PartLight& part : summary.kept_light) packed.count += part.neighbourhoods.size();
  std::vector<int64_t> table;
  size_t row = 0;
  int64_t parts_passed = 0;
  for (const PartLight& part : summary.kept_light) {
    for (size_t n = 0; n < part.neighbourhoods.size(); ++n, ++row) {
      size_t next = row;
      const auto put = [&](int64_t number) {
        if (next >= table.size()) table.resize(table.size() + packed.count);
        table[std::exchange(next, next + packed.count)] = number;
      };
      const Neighbourhood& own = part.neighbourhoods[n];
      put(std::exchange(parts_passed, 0));
      put(static_cast<int64_t>(own.code - (n > 0 ? part.neighbourhoods[n - 1].code : 0)));
      put(to_integer(std::log2(own.area) * kStepsPerDoubling));
      put(to_integer(std::log2(own.sites) * kSiteStepsPerDoubling));
      for (const std::string& name : packed.outputs) {
        const OutputSummary& output = summary.outputs.at(name);
        const LocalLight& light = part.outputs.at(name)[n];
        const double steps = output.level > 0 ? kStepsPerLevel / output.level : 0;
        for (int c = 0; c < output.count_features(); ++c)
          put(to_integer(light.means[c] * steps) - (c > 0 ? to_integer(light.means.x * steps) : 0));
        put(to_integer(light.noise * steps));
        put(to_integer(light.spread * steps));
      }
    }
    ++parts_passed;
  }
  packed.numbers = pack_integers(table);
  return packed;
}

void unpack_kept_light(const PackedLight& packed, const std::map<size_t, size_t>& parts,
                       Summary& summary) {
  size_t columns = kExtentColumns;
  for (const std::string& name : packed.outputs) {
    if (!summary.outputs.contains(name) || find_output(name) == nullptr ||
        std::ranges::count(packed.outputs, name) > 1)
      reject("its neighbourhoods have an unknown output");
    columns += static_cast<size_t>(summary.outputs[name].count_features()) + 2;
  }
  if (packed.count > kMostNeighbourhoodsRead) reject("it has too many neighbourhoods");
  const std::vector<int64_t> table = unpack_integers(packed.numbers, columns * packed.count);
  summary.local_outputs = packed.outputs;
  summary.kept_light.resize(summary.paths.size());
  size_t place = 0;
  for (size_t row = 0; row < packed.count; ++row) {
    size_t next = row;
    const auto take = [&] { return table[std::exchange(next, next + packed.count)]; };
    const auto take_real = [&] { return static_cast<double>(take()); };
    place += static_cast<size_t>(take());
    if (!parts.contains(place)) continue;  // its line was deleted
    PartLight& part = summary.kept_light[parts.at(place)];
    const uint64_t last = part.neighbourhoods.empty() ? 0 : part.neighbourhoods.back().code;
    const uint64_t code = last + static_cast<uint64_t>(take());
    if (code <= last || !is_neighbourhood_code(code)) reject("a neighbourhood has a wrong code");
    part.neighbourhoods.push_back(
        {code, std::exp2(take_real() / kStepsPerDoubling),
         static_cast<float>(
             std::exp2(std::clamp(take_real() / kSiteStepsPerDoubling, -30.0, 30.0))),
         PartGrid(summary.placements[parts.at(place)].bounds).centre_of(code)});
    for (const std::string& name : packed.outputs) {
      const OutputSummary& output = summary.outputs[name];
      const double step = output.level / kStepsPerLevel;
      glm::dvec3 means(take_real());
      for (int c = 1; c < output.count_features(); ++c) means[c] += take_real();
      part.outputs[name].push_back({means * step, static_cast<float>(take_real() * step),
                                    static_cast<float>(take_real() * step)});
    }
  }
}

}  // namespace vbake
