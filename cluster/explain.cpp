#include "cluster/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/json_text.h"

namespace vbake {
namespace {

using KeysByPass = std::map<std::string, CacheKey::Entries>;

std::string find_cause(const KeysByPass& before, const KeysByPass& now, const std::string& pass) {
  if (before.empty()) return "this work folder knows no earlier run on this file";
  if (!before.contains(pass)) return "the last run had no such pass";
  const std::vector<std::string> changes =
      CacheKey(now.at(pass)).list_changes_since(CacheKey(before.at(pass)));
  if (changes.empty()) return "nothing changed, but files were missing or damaged";
  return fmt::format("changed: {}", fmt::join(changes, ", "));
}

}  // namespace

std::vector<RerunReason> explain_and_remember(const Workload& workload, const Path& work,
                                              const Stages& missing) {
  KeysByPass now;
  for (const Stage& stage : workload.stages) {
    if (stage.key.entries().empty()) continue;
    now[stage.pass] = stage.key.entries();
    // A result is reused whatever its shards, and --shards alone does not set their number.
    if (!stage.is_result) now[stage.pass]["--shards"] = std::to_string(stage.tasks.size());
  }
  if (now.empty()) return {};
  const Path file =
      work / CacheKey(CacheKey::Entries{{workload.spec.kind, workload.subject.string()}}).hex() /
      "latest.json";
  const auto before = read_json_as<KeysByPass>(file).value_or(KeysByPass());
  std::vector<RerunReason> reasons;
  for (const Stage& stage : missing) {
    if (now.contains(stage.pass))
      reasons.push_back({stage.pass, stage.tasks.size(), find_cause(before, now, stage.pass)});
  }
  try {
    create_folders(file.parent_path());
    save_file(file, to_text(nlohmann::json(now), 1));
  } catch (const std::runtime_error&) {
    // No job leases this folder, so `gc` may have removed it. Only the next explanation is lost.
  }
  return reasons;
}

}  // namespace vbake
