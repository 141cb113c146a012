#include "cluster/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/json_text.h"

namespace vbake {
namespace {

using IngredientsByPass = std::map<std::string, Ingredients>;

std::vector<std::string> list_changes(Ingredients before, Ingredients now) {
  for (const auto& [name, value] : before) now.try_emplace(name);
  std::vector<std::string> changes;
  for (const auto& [name, value] : now) {
    const std::string& earlier = before[name];
    if (name.empty() || value == earlier) continue;
    const bool is_readable = !value.empty() && !earlier.empty() && value[0] != '#';
    changes.push_back(is_readable ? fmt::format("{} ({} to {})", name, earlier, value) : name);
  }
  if (changes.empty() && before[""] != now[""]) changes.emplace_back("the lights");
  return changes;
}

std::string find_cause(const IngredientsByPass& before, const IngredientsByPass& now,
                       const std::string& pass) {
  if (before.empty()) return "this work folder knows no earlier run on this file";
  if (!before.contains(pass)) return "the last run had no such pass";
  const std::vector<std::string> changes = list_changes(before.at(pass), now.at(pass));
  if (changes.empty()) return "nothing changed, but files were missing or damaged";
  return fmt::format("changed: {}", fmt::join(changes, ", "));
}

}  // namespace

std::vector<Reason> explain_and_remember(const Workload& workload, const Path& work,
                                         const Stages& all, const Stages& missing) {
  IngredientsByPass now;
  for (const Stage& stage : all) {
    if (stage.ingredients.empty()) continue;
    now[stage.pass] = stage.ingredients;
    now[stage.pass]["--shards"] = std::to_string(stage.tasks.size());
  }
  if (now.empty()) return {};
  const Path file = work / key_of({{workload.kind(), workload.subject()}}) / "latest.json";
  const auto before = read_json_as<IngredientsByPass>(file).value_or(IngredientsByPass());
  std::vector<Reason> reasons;
  for (const Stage& stage : missing) {
    if (now.contains(stage.pass))
      reasons.push_back({stage.pass, stage.tasks.size(), find_cause(before, now, stage.pass)});
  }
  try {
    std::filesystem::create_directories(file.parent_path());
    save_file(file, to_text(nlohmann::json(now), 1));
  } catch (const std::runtime_error&) {
    // `gc` may have taken the folder, which no job leases, and only an explanation is lost.
  }
  return reasons;
}

}  // namespace vbake
