// A diff as JUnit XML: a suite for each file, with a case for each output and for each part.
#include <fmt/format.h>

#include <algorithm>

#include "bake/compare/verdict.h"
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
  for (const Move& move : comparison.moves.parts) {
    if (comparison.moves.fail) cases["part " + move.part] = {describe_move(move)};
  }
  for (const std::string& name : comparison.unmatched_outputs)
    cases["output " + name] = {"not in both, or with other bands"};
  for (const auto* differences : {&comparison.outputs, &comparison.parts}) {
    for (const Difference& difference : *differences) {
      std::vector<std::string>& failures =
          cases[difference.part ? "part " + *difference.part : "output " + difference.output];
      if (difference.fails()) failures.push_back(describe_failure(difference));
    }
  }
  const std::string method_change = describe_method_change(comparison);
  for (auto& [name, failures] : cases) {
    if (!failures.empty() && !method_change.empty()) failures.push_back(method_change);
  }
  return cases;
}

}  // namespace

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
