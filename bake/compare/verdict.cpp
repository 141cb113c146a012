#include "bake/compare/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace vbake {
namespace {

std::string count_parts(size_t count) {
  return fmt::format("{} part{}", count, count == 1 ? "" : "s");
}

std::string describe_local_change(const std::string& output, const LocalChange& local) {
  return fmt::format("{}: {:+.3g} within {:.2g} of {}, where {:.2g} is allowed", output,
                     local.change, local.radius, format_point(local.position, 10 * local.radius),
                     local.allowed);
}

std::vector<std::string> list_causes(const Comparison& found) {
  std::vector<std::string> causes;
  const auto count = [&](size_t parts, const char* what) {
    if (parts > 0) causes.push_back(count_parts(parts) + what);
  };
  count(found.added_parts.size(), " added");
  count(found.removed_parts.size(), " removed");
  count(found.moves.fail ? found.moves.parts.size() : 0, " moved");
  if (!found.unmatched_outputs.empty())
    causes.push_back(fmt::format("not in both, or with other bands: {}",
                                 fmt::join(found.unmatched_outputs, ", ")));
  std::set<std::optional<std::string>> all;
  std::set<std::optional<std::string>> changed;
  std::set<std::optional<std::string>> broken;
  std::set<std::string> explained;
  for (const Difference& part : found.parts) {
    all.insert(part.part);
    if (!part.fails()) continue;
    (part.test == "NaN" ? broken : changed).insert(part.part);
    explained.insert(part.output);
  }
  count(broken.size(), " with NaN or infinite values");
  if (!changed.empty())
    causes.push_back(
        fmt::format("the light changed in {} of {}", changed.size(), count_parts(all.size())));
  std::vector<std::string> noisier;
  std::vector<std::string> overall;
  for (const Difference& whole : found.outputs) {
    if (whole.fails() && whole.test == "noise") noisier.push_back(whole.output);
    if (whole.fails() && whole.test != "noise" && !explained.contains(whole.output))
      overall.push_back(whole.output);
  }
  if (!noisier.empty())
    causes.push_back(fmt::format("{} became far noisier", fmt::join(noisier, ", ")));
  if (!overall.empty())
    causes.push_back(
        fmt::format("{} changed over the whole asset, by too little to show in any one part",
                    fmt::join(overall, ", ")));
  return causes;
}

}  // namespace

std::string format_point(glm::dvec3 point, double size) {
  const double step = std::pow(10, std::floor(std::log10(std::max(size, 1e-30))) - 2);
  const glm::dvec3 rounded = glm::round(point / step) * step + 0.0;
  return fmt::format("({:.12g}, {:.12g}, {:.12g})", rounded.x, rounded.y, rounded.z);
}

std::string describe_verdict(const Comparison& comparison) {
  if (comparison.changed())
    return fmt::format("CHANGED: {}", fmt::join(list_causes(comparison), "; "));
  return comparison.identical ? "identical" : "no change beyond what is allowed";
}

std::string describe_method_change(const Comparison& comparison) {
  const auto [before, after] = comparison.method_revisions;
  if (before == after) return {};
  return fmt::format(
      "the bakes come from releases whose method differs (revisions {} and {}), so the light may "
      "differ though the asset does not; bake the baseline's asset with this release, and accept "
      "that",
      before, after);
}

std::vector<std::string> list_remarks(const Comparison& comparison) {
  std::vector<std::string> remarks{describe_method_change(comparison)};
  std::erase(remarks, "");
  if (comparison.lacks_neighbourhoods)
    remarks.emplace_back(
        "only whole parts were tested, since a file from an earlier release lacks what is needed "
        "to find a local change");
  if (const auto& offset = comparison.moves.asset_offset)
    remarks.push_back(fmt::format("the whole asset moved by {}, which fails nothing",
                                  format_point(*offset, glm::length(*offset))));
  if (!comparison.moves.fail && !comparison.moves.parts.empty())
    remarks.push_back(count_parts(comparison.moves.parts.size()) +
                      " moved, which fails nothing here");
  return remarks;
}

std::string describe_failure(const Difference& difference) {
  if (difference.test == "NaN") return difference.output + " has NaN or infinite values";
  if (difference.test == "noise") return difference.output + " is far noisier than before";
  if (difference.test == "bits") return difference.output + " has other bits";
  if (difference.test == "local")
    return describe_local_change(difference.output, difference.local.value());
  const Errors errors = difference.errors.value_or(Errors());
  const std::map<std::string, double> values{
      {"bias", difference.bias}, {"rmse", errors.rmse}, {"p99", errors.p99}, {"max", errors.max}};
  const double value = values.at(difference.test);
  return fmt::format("{}: {} {:.3g}, where {:.2g} is allowed", difference.output, difference.test,
                     value, std::abs(value) / difference.score);
}

std::string describe_move(const Move& move) {
  if (move.offset) return "moved by " + format_point(*move.offset, move.distance);
  return fmt::format("turned, reshaped or partly moved, by up to {:.3g} near {}", move.distance,
                     format_point(move.position, move.distance));
}

std::vector<ChangedPart> list_changed_parts(const Comparison& comparison) {
  std::vector<ChangedPart> parts;
  std::map<std::string, size_t> places;
  const auto entry_of = [&](const std::string& path) -> ChangedPart& {
    const auto [found, is_new] = places.emplace(path, parts.size());
    return is_new ? parts.emplace_back(ChangedPart{path, {}, "", {}}) : parts[found->second];
  };
  for (const std::string& path : comparison.added_parts) entry_of(path).reasons = {"added"};
  for (const std::string& path : comparison.removed_parts) entry_of(path).reasons = {"removed"};
  for (const Move& move : comparison.moves.parts) {
    ChangedPart& part = entry_of(move.part);
    part.reasons = {describe_move(move)};
    part.place = {move.offset ? move.position : move.swept.centre(), move.swept.diagonal() / 2};
  }
  for (const Difference& difference : comparison.parts) {
    if (!difference.fails()) continue;
    ChangedPart& part = entry_of(difference.part.value());
    if (!part.output.empty()) continue;
    part.output = difference.output;
    part.reasons.push_back(describe_failure(difference));
    if (!difference.local || difference.local->score() <= 1) continue;
    part.place = {difference.local->position, difference.local->radius};
    if (difference.test != "local")
      part.reasons.push_back(describe_local_change(difference.output, *difference.local));
  }
  return parts;
}

}  // namespace vbake
