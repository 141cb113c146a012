// A diff as JUnit XML: a suite for each file, with a case for each output and for each part.
#include <fmt/format.h>

#include <algorithm>

#include "commands/diff.h"
#include "io/markup.h"

namespace vbake {
namespace {

// Failure messages by test case name.
using Failures = std::map<std::string, std::vector<std::string>>;

Failures list_cases(const FileDiff& file) {
  if (!file.comparison) return {{"file", {file.problem}}};
  const Comparison& comparison = *file.comparison;
  Failures cases;
  for (const std::string& path : comparison.added_parts) cases["part " + path] = {"added"};
  for (const std::string& path : comparison.removed_parts) cases["part " + path] = {"removed"};
  for (const std::string& name : comparison.unmatched_outputs)
    cases["output " + name] = {"not in both, or with other bands"};
  for (const auto* differences : {&comparison.outputs, &comparison.parts}) {
    for (const Difference& difference : *differences) {
      std::vector<std::string>& failures =
          cases[difference.part ? "part " + *difference.part : "output " + difference.output];
      if (difference.fails()) failures.push_back(describe_failure(difference));
    }
  }
  const std::string method_change = comparison.describe_method_change();
  for (auto& [name, failures] : cases) {
    if (!failures.empty() && !method_change.empty()) failures.push_back(method_change);
  }
  return cases;
}

}  // namespace

std::string describe_failure(const Difference& difference) {
  if (difference.test == "NaN") return difference.output + " has NaN or infinite values";
  if (difference.test == "noise") return difference.output + " is far noisier than before";
  if (difference.test == "bits") return difference.output + " has other bits";
  const Errors errors = difference.errors.value_or(Errors());
  const std::map<std::string, double> values{
      {"bias", difference.bias}, {"rmse", errors.rmse}, {"p99", errors.p99}, {"max", errors.max}};
  const double value = values.at(difference.test);
  return fmt::format("{}: {} {:.3g}, where {:.2g} is allowed", difference.output, difference.test,
                     value, std::abs(value) / difference.score);
}

std::string diff_as_junit(const std::vector<FileDiff>& files) {
  std::string xml =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"vbake diff\">\n";
  for (const FileDiff& file : files) {
    const Failures cases = list_cases(file);
    const std::string suite = escape_markup(file.name);
    xml += fmt::format(
        "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n", suite, cases.size(),
        std::ranges::count_if(cases, [](const auto& entry) { return !entry.second.empty(); }));
    for (const auto& [name, failures] : cases) {
      xml += fmt::format(R"(  <testcase classname="{}" name="{}">)", suite, escape_markup(name));
      if (!failures.empty())
        xml += fmt::format("<failure message=\"{}\">{}</failure>", escape_markup(failures[0]),
                           escape_markup(fmt::format("{}", fmt::join(failures, "\n"))));
      xml += "</testcase>\n";
    }
    xml += "</testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace vbake
