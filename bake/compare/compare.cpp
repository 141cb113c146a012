#include "bake/compare/compare.h"

#include <cstring>

#include "bake/compare/align.h"
#include "bake/compare/digest.h"
#include "bake/compare/false_alarms.h"
#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "io/json_text.h"

namespace vbake {
namespace {

// The relative change that always passes, whatever the noise. It allows for rounding, for other
// devices, and for the error that whole regions share through the bounces.
constexpr double kMinRelativeChange = 0.004;
// The same for a mean by area, since each mesh has its own guess at the surface that is hidden.
constexpr double kMinRemeshedChange = 0.01;
constexpr double kNoiseAccuracy = 2;    // the true noise is at most so many times the estimate
constexpr double kMaxNoiseRatio = 2.5;  // the limit on new noise over the baseline's
constexpr double kMaxScore = 1e9;       // the highest score, given when a test allows no difference

std::vector<SettingChange> compare_settings(const std::string& before_text,
                                            const std::string& after_text) {
  auto before = nlohmann::json::parse(before_text);
  auto after = nlohmann::json::parse(after_text);
  for (const auto& setting : before.items()) after.emplace(setting.key(), nullptr);
  std::vector<SettingChange> changes;
  for (const auto& [key, value] : after.items()) {
    if (before[key] != value) changes.push_back({key, to_text(before[key]), to_text(value)});
  }
  return changes;
}

// Sums over the vertices of one compared part, or of all of them for the whole asset's tests.
struct Totals {
  double vertices = 0;
  glm::dvec3 means{0};
  glm::dvec3 shift{0};
  double mean_variance = 0;
  double vertex_variance = 0;
  double noise_share = 1;  // the most of the stored noise that the differences bear out
  bool is_finite = true;
  bool has_same_bits = true;
  double squared_errors = 0;    // that the RMSE test counts
  double vertices_by_area = 0;  // of parts whose shift is that of their means by area
  double leeway_of_mesh = 0;    // of one such part

  void add(const Totals& part) {
    vertices += part.vertices;
    means += part.means;
    shift += part.shift;
    mean_variance += part.mean_variance;
    vertex_variance += part.vertex_variance;
    squared_errors += part.squared_errors;
    vertices_by_area += part.vertices_by_area;
    is_finite = is_finite && part.is_finite;
    has_same_bits = has_same_bits && part.has_same_bits;
  }
};

// The share of the squared errors that is left if none may be above `limit`. One vertex's noise has
// heavy tails, which its neighbourhoods allow for and a test of the RMSE cannot.
double share_below(std::span<const float> errors, double limit) {
  double all = 0;
  double below = 0;
  for (const double error : errors) {
    all += error * error;
    below += std::min(error * error, limit * limit);
  }
  return all > 0 ? below / all : 1;
}

float percentile_99(std::vector<float> errors) {
  const auto place = errors.begin() + static_cast<ptrdiff_t>(errors.size() * 99 / 100);
  std::nth_element(errors.begin(), place, errors.end());
  return *place;
}

// The stored noise of a part's mean errs high. Returns the share of it that may be real, at `rate`,
// from how the parts' changes scatter about one common scale factor.
double measure_noise_share(std::vector<Totals> parts, double rate) {
  std::erase_if(parts, [](const Totals& part) { return !(part.mean_variance > 0); });
  if (parts.size() < 3) return 1;
  double together = 0;
  double squares = 1e-30;
  for (const Totals& part : parts) {
    together += glm::dot(part.shift, part.means) / part.mean_variance;
    squares += glm::dot(part.means, part.means) / part.mean_variance;
  }
  double scatter = 0;
  for (const Totals& part : parts)
    scatter += std::pow(largest_feature(part.shift - part.means * (together / squares)), 2) /
               part.mean_variance;
  const auto degrees_of_freedom = static_cast<double>(parts.size() - 1);
  return std::min(kNoiseAccuracy * std::sqrt(scatter / degrees_of_freedom) *
                      student_threshold(rate, degrees_of_freedom) / normal_threshold(rate),
                  1.0);
}

void add_local_test(LocalTest& test, Difference& difference) {
  difference.local = test.worst;
  difference.heat = std::move(test.heat);
  if (test.score > difference.score)
    std::tie(difference.score, difference.test) =
        std::pair(std::min(test.score, kMaxScore), "local");
}

class Comparer {
 public:
  Comparer(const Baseline& before, const Baseline& after, const CompareOptions& options)
      : before_(before), after_(after), options_(options) {}

  Comparison compare() {
    comparison_.method_revisions = {before_.summary.method_revision,
                                    after_.summary.method_revision};
    comparison_.settings = compare_settings(before_.summary.settings, after_.summary.settings);
    comparison_.asset_size = after_.summary.bounds.diagonal();
    match_parts();
    const std::vector<std::string> outputs = match_outputs();
    if (before_.result && after_.result) aligned_ = align(before_, after_, matches_);
    comparison_.moves = find_moves(before_, after_, matches_);
    comparison_.moves.fail = options_.tests_noise() && !options_.allow_moves;
    if (options_.tests_noise()) {
      local_tests_ = test_neighbourhoods(before_, after_, matches_, outputs, comparison_.moves);
      comparison_.lacks_neighbourhoods =
          std::min(before_.summary.method_revision, after_.summary.method_revision) < 2 ||
          before_.summary.placements.empty() || after_.summary.placements.empty();
    }
    // Each output has three features, and is tested in each part and as a whole.
    rate_of_each_test_ =
        kRateOfEachPartTest / static_cast<double>(3 * outputs.size() * (matches_.size() + 1));
    for (const std::string& output : outputs) compare_output(output);
    std::ranges::stable_sort(comparison_.parts, std::greater<>(), [](const Difference& d) {
      return std::pair(d.score, d.errors ? d.errors->rmse : 0);
    });
    return std::move(comparison_);
  }

 private:
  void match_parts() {
    std::map<std::string, size_t> old_parts;
    for (size_t p = 0; p < before_.summary.paths.size(); ++p)
      old_parts[before_.summary.paths[p]] = p;
    for (size_t p = 0; p < after_.summary.paths.size(); ++p) {
      if (const auto old = old_parts.extract(after_.summary.paths[p])) {
        matches_.push_back({old.mapped(), p});
      } else {
        comparison_.added_parts.push_back(after_.summary.paths[p]);
      }
    }
    for (const auto& [path, index] : old_parts) comparison_.removed_parts.push_back(path);
  }

  std::vector<std::string> match_outputs() {
    const auto& old = before_.summary.outputs;
    const auto& fresh = after_.summary.outputs;
    std::set<std::string> names = options_.outputs;
    for (const auto* outputs : {&old, &fresh}) {
      for (const auto& [name, output] : *outputs) {
        if (options_.outputs.empty()) names.insert(name);
      }
    }
    std::vector<std::string> matched;
    for (const std::string& name : names) {
      if (!old.contains(name) && !fresh.contains(name))
        reject("--outputs: neither bake has {}", name);
      const bool matches =
          old.contains(name) && fresh.contains(name) && old.at(name).shape == fresh.at(name).shape;
      (matches ? matched : comparison_.unmatched_outputs).push_back(name);
      comparison_.identical =
          comparison_.identical && matches && old.at(name).hash == fresh.at(name).hash;
    }
    return matches_.empty() ? std::vector<std::string>() : matched;
  }

  void compare_output(const std::string& output) {
    if (aligned_) comparison_.vertex_errors[output].values.resize(after_.result->positions.size());
    std::vector<Difference> parts(matches_.size());
    std::vector<Totals> sums(matches_.size());
    parallel_for(matches_.size(), [&](size_t m) {
      parts[m] = compare_part(output, m, sums[m]);
      if (options_.tests_noise() && sums[m].is_finite && local_tests_[m].contains(output))
        add_local_test(local_tests_[m].at(output), parts[m]);
    });
    Totals all;
    for (const Totals& part : sums) all.add(part);
    Difference whole{output, {}, false, 0, {}, 0, ""};
    if (aligned_) {
      Errors& errors = whole.errors.emplace(
          *std::ranges::max(parts, {}, [](const Difference& d) { return d.errors->max; }).errors);
      double squares = 0;
      for (size_t m = 0; m < parts.size(); ++m)
        squares += sums[m].vertices * std::pow(parts[m].errors->rmse, 2);
      errors.rmse = std::sqrt(squares / all.vertices);
      errors.p99 = percentile_99(comparison_.vertex_errors[output].values);
    } else {
      all.has_same_bits =
          before_.summary.outputs.at(output).hash == after_.summary.outputs.at(output).hash;
    }
    all.noise_share = measure_noise_share(sums, rate_of_each_test_);
    judge(all, whole);
    // Also fail a bake that is much noisier, or one with far too few samples would pass on its own
    // noise.
    const double noise_score = options_.tests_noise() ? compare_noise(output) / kMaxNoiseRatio : 0;
    if (noise_score > 1 && !whole.fails())
      std::tie(whole.score, whole.test) = std::pair(std::min(noise_score, kMaxScore), "noise");
    comparison_.outputs.push_back(whole);
    comparison_.parts.insert(comparison_.parts.end(), parts.begin(), parts.end());
  }

  // The ratio of new noise to old noise, as the median over the parts.
  double compare_noise(const std::string& output) const {
    const OutputSummary& old = before_.summary.outputs.at(output);
    std::vector<double> ratios;
    for (const auto& [old_index, index] : matches_)
      ratios.push_back(
          after_.summary.outputs.at(output).parts[index].noise.mean /
          (old.parts[old_index].noise.mean + kMinRelativeChange * old.level / 4 + 1e-30));
    std::erase_if(ratios, [](double ratio) { return std::isnan(ratio); });
    std::ranges::sort(ratios);
    return ratios.empty() ? 0 : ratios[(ratios.size() - 1) / 2];
  }

  Difference compare_part(const std::string& output, size_t match, Totals& sums) {
    const auto [old_index, index] = matches_[match];
    const PartSummary& old = before_.summary.outputs.at(output).parts[old_index];
    const PartSummary& fresh = after_.summary.outputs.at(output).parts[index];
    const double count = after_.summary.vertex_counts[index];
    Difference difference{output,
                          after_.summary.paths[index],
                          before_.summary.vertex_counts[old_index] != count,
                          0,
                          {},
                          0,
                          ""};
    sums = {count,
            fresh.means * count,
            (fresh.means - old.means) * count,
            std::pow(std::hypot(old.noise.mean, fresh.noise.mean) * count, 2),
            std::pow(std::hypot(old.noise.vertex, fresh.noise.vertex), 2) * count,
            1,
            old.is_finite && fresh.is_finite,
            !difference.remeshed};
    if (aligned_) {
      const Range vertices = after_.result->parts[index].vertices;
      const VertexArray& old_values = aligned_->data.at(output);
      const VertexArray& new_values = after_.result->data.at(output);
      const size_t first = vertices.first * new_values.width();
      difference.remeshed = aligned_->remeshed[index];
      sums.shift = (fresh.means - mean_features(output, old_values, vertices)) * count;
      sums.has_same_bits = !difference.remeshed &&
                           std::memcmp(&old_values.values[first], &new_values.values[first],
                                       vertices.count * new_values.width() * sizeof(float)) == 0;
      difference.errors = measure_errors(old_values, new_values, index,
                                         comparison_.vertex_errors.at(output).values);
    }
    if (difference.errors) sums.squared_errors = count * std::pow(difference.errors->rmse, 2);
    // Two meshes differ most at a shadow's edge, where refinement also puts most vertices. So their
    // means go by area, and the neighbourhoods stand in for the RMSE.
    if (options_.tests_noise() && !comparison_.lacks_neighbourhoods) {
      if (!aligned_)
        difference.remeshed = !has_same_triangles(before_.summary, after_.summary, matches_[match]);
      if (difference.remeshed) {
        sums.shift = (fresh.area_means - old.area_means) * count;
        sums.vertices_by_area = count;
        if (local_tests_[match].contains(output))
          sums.leeway_of_mesh = local_tests_[match].at(output).leeway_of_mesh;
      }
      if (aligned_ && local_tests_[match].contains(output)) {
        const Range own = after_.result->parts[index].vertices;
        const auto errors =
            std::span(comparison_.vertex_errors.at(output).values).subspan(own.first, own.count);
        sums.squared_errors *=
            difference.remeshed ? 0 : share_below(errors, 2 * allowed_rmse(sums, output));
      }
    }
    judge(sums, difference);
    return difference;
  }

  Errors measure_errors(const VertexArray& old_values, const VertexArray& new_values, size_t index,
                        std::vector<float>& by_vertex) const {
    const PartRecord& part = after_.result->parts[index];
    const size_t width = new_values.width();
    double squares = 0;
    for (size_t v = part.vertices.first; v < part.vertices.end(); ++v) {
      float worst = 0;
      for (size_t i = v * width; i < (v + 1) * width; ++i) {
        const float error = std::abs(new_values.values[i] - old_values.values[i]);
        if (!std::isfinite(error)) continue;
        squares += double{error} * error;
        worst = std::max(worst, error);
      }
      by_vertex[v] = worst;
    }
    const auto errors = std::span(by_vertex).subspan(part.vertices.first, part.vertices.count);
    const auto worst = static_cast<uint32_t>(std::ranges::max_element(errors) - errors.begin());
    return {std::sqrt(squares / static_cast<double>(errors.size() * width)),
            percentile_99({errors.begin(), errors.end()}),
            errors[worst],
            part.path,
            worst,
            after_.result->positions[part.vertices.first + worst]};
  }

  void judge(const Totals& sums, Difference& difference) const {
    const auto test = [&](const char* name, double value, std::optional<double> allowed) {
      if (!allowed) return;
      const double score = value == 0 ? 0 : std::min(std::abs(value) / *allowed, kMaxScore);
      if (score >= difference.score)
        std::tie(difference.score, difference.test) = std::pair(score, name);
    };
    if (!sums.is_finite) return test("NaN", 1, 0);
    difference.bias = largest_feature(sums.shift) / sums.vertices;
    const Errors errors = difference.errors.value_or(Errors());
    if (options_.exact) return test("bits", sums.has_same_bits ? 0 : 1, 0);
    if (options_.has_tolerance()) {
      test("bias", difference.bias, options_.max_bias);
      test("rmse", errors.rmse, options_.max_rmse);
      test("p99", errors.p99, options_.max_p99);
      return test("max", errors.max, options_.max_error);
    }
    if (difference.errors)
      test("rmse", std::sqrt(sums.squared_errors / sums.vertices),
           allowed_rmse(sums, difference.output));
    // One stray ray can turn a dark vertex's direction round, which neither bake's noise foretells.
    const double stray = output_of(difference.output).form == Form::kDirection ? 2 : 0;
    test("bias", difference.bias,
         sums.noise_share * noise_of_mean(sums) + least_change(sums, difference.output) +
             stray / sums.vertices + sums.leeway_of_mesh);
  }

  double least_change(const Totals& sums, const std::string& output) const {
    const double level =
        std::max(before_.summary.outputs.at(output).level, after_.summary.outputs.at(output).level);
    return std::lerp(kMinRelativeChange, kMinRemeshedChange,
                     sums.vertices_by_area / sums.vertices) *
           std::max(std::abs(largest_feature(sums.means)) / sums.vertices, level / 4);
  }

  double noise_of_mean(const Totals& sums) const {
    return normal_threshold(rate_of_each_test_) * std::sqrt(sums.mean_variance) / sums.vertices;
  }

  // The fewer vertices have independent errors, the noisier are both their mean and their RMSE.
  double allowed_rmse(const Totals& sums, const std::string& output) const {
    return kNoiseAccuracy * std::sqrt(sums.vertex_variance / sums.vertices) + noise_of_mean(sums) +
           least_change(sums, output);
  }

  const Baseline& before_;
  const Baseline& after_;
  const CompareOptions& options_;
  std::vector<PartMatch> matches_;
  std::vector<std::map<std::string, LocalTest>> local_tests_;  // by match
  std::optional<Alignment> aligned_;
  double rate_of_each_test_ = 0;
  Comparison comparison_;
};

}  // namespace

bool Comparison::changed() const {
  return !added_parts.empty() || !removed_parts.empty() || !unmatched_outputs.empty() ||
         (moves.fail && !moves.parts.empty()) || std::ranges::any_of(outputs, &Difference::fails) ||
         std::ranges::any_of(parts, &Difference::fails);
}

Baseline load_baseline(const Path& path) {
  if (extension_of(path) == ".json") {
    const Bytes text = read_file(path);
    return {with_error_context(path.string(), [&] { return decode_digest(as_text(text)); }), {}};
  }
  return load_result_baseline(path);
}

Baseline load_result_baseline(const Path& result) {
  Baseline baseline{{}, read_result(result)};
  baseline.summary = summarize(*baseline.result);
  return baseline;
}

Comparison compare(const Baseline& before, const Baseline& after, const CompareOptions& options) {
  if (options.exact && options.has_tolerance()) reject("--exact takes no tolerance");
  for (const std::optional<double>& tolerance :
       {options.max_rmse, options.max_bias, options.max_p99, options.max_error}) {
    if (!(tolerance.value_or(0) >= 0)) reject("a tolerance must be 0 or more, not {}", *tolerance);
  }
  if ((options.max_rmse || options.max_p99 || options.max_error) &&
      !(before.result && after.result))
    reject("a digest has no single vertices, so its one tolerance is --max-bias");
  return Comparer(before, after, options).compare();
}

}  // namespace vbake
