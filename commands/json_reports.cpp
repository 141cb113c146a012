#include "commands/json_reports.h"

#include "bake/compare/verdict.h"
#include "cluster/counters_json.h"

namespace vbake {
namespace {

void list_parts(const Scene& scene, JsonReport& json) {
  for (const Part& part : scene.parts) {
    json["part_list"].push_back({{"path", part.path},
                                 {"mesh", part.mesh},
                                 {"material", scene.materials[part.material].name},
                                 {"triangles", part.triangles.count}});
  }
  for (const Lamp& lamp : scene.lamps) json["lamps"].push_back(lamp.path);
}

JsonReport describe_point(glm::dvec3 point) { return {point.x, point.y, point.z}; }

JsonReport describe_difference(const Difference& difference) {
  JsonReport json = {{"output", difference.output},
                     {"changed", difference.fails()},
                     {"score", difference.score},
                     {"test", difference.test},
                     {"bias", difference.bias}};
  if (difference.part) json.update({{"part", *difference.part}, {"remeshed", difference.remeshed}});
  if (const auto& e = difference.errors) {
    json.update({{"rmse", e->rmse},
                 {"p99", e->p99},
                 {"max", e->max},
                 {"max_at",
                  {{"part", e->max_part},
                   {"vertex", e->max_vertex},
                   {"position", describe_point(e->max_position)}}}});
  }
  if (const auto& local = difference.local) {
    json["local"] = {{"change", local->change},
                     {"allowed", local->allowed},
                     {"position", describe_point(local->position)},
                     {"radius", local->radius}};
  }
  return json;
}

JsonReport describe_file_diff(const FileDiff& file) {
  JsonReport json = {{"name", file.name}, {"changed", file.fails()}};
  if (!file.comparison) {
    json["problem"] = file.problem;
    return json;
  }
  const Comparison& found = *file.comparison;
  json.update({{"verdict", describe_verdict(found)},
               {"remarks", list_remarks(found)},
               {"identical", found.identical},
               {"method_revision",
                {{"before", found.method_revisions[0]}, {"after", found.method_revisions[1]}}},
               {"settings", JsonReport::object()},
               {"added_parts", found.added_parts},
               {"removed_parts", found.removed_parts},
               {"moved_parts", JsonReport::array()},
               {"unmatched_outputs", found.unmatched_outputs},
               {"outputs", JsonReport::array()},
               {"parts", JsonReport::array()}});
  for (const auto& [key, before, after] : found.settings)
    json["settings"][key] = {{"before", JsonReport::parse(before)},
                             {"after", JsonReport::parse(after)}};
  if (found.moves.asset_offset) json["asset_offset"] = describe_point(*found.moves.asset_offset);
  for (const Move& move : found.moves.parts) {
    JsonReport& entry =
        json["moved_parts"].emplace_back(JsonReport{{"part", move.part},
                                                    {"distance", move.distance},
                                                    {"position", describe_point(move.position)}});
    if (move.offset) entry["offset"] = describe_point(*move.offset);
  }
  for (const Difference& whole : found.outputs)
    json["outputs"].push_back(describe_difference(whole));
  for (const Difference& part : found.parts) json["parts"].push_back(describe_difference(part));
  return json;
}

}  // namespace

JsonReport describe_reasons(const std::vector<RerunReason>& reasons) {
  JsonReport json = JsonReport::array();
  for (const auto& [pass, tasks, cause] : reasons)
    json.push_back({{"pass", pass}, {"tasks", tasks}, {"cause", cause}});
  return json;
}

JsonReport describe_execution(const Execution& execution, const RunOptions& run) {
  JsonReport json = {{"isa", kernel::name_of(run.chosen_isa())},
                     {"tasks_run", run.hands_over() ? 0 : execution.tasks_run},
                     {"tasks_reused", execution.tasks_reused},
                     {"retries", execution.retries},
                     {"explain", describe_reasons(execution.reasons)}};
  if (run.hands_over()) json["tasks_left"] = execution.tasks_run;
  if (run.work && !run.scratch) json["job"] = execution.job.string();
  if (run.detach) json["slurm_jobs"] = execution.slurm_jobs;
  for (const PassTime& time : execution.times) json["timings"][time.pass] = time.seconds;
  return json;
}

JsonReport describe_critical_path(const CriticalPath& path) {
  const auto describe = [](const PathStep& step) {
    return JsonReport{{"compute", step.compute}, {"io", step.io}, {"wait", step.wait}};
  };
  JsonReport json = describe(sum_steps(path, ""));
  json["steps"] = JsonReport::array();
  for (const PathStep& step : path) {
    json["steps"].push_back({{"task", step.task}, {"host", step.host}});
    json["steps"].back().update(describe(step));
  }
  return json;
}

JsonReport describe_written(const std::vector<Path>& files, const std::vector<std::string>& notes) {
  return {{"files", std::vector<std::string>(files.begin(), files.end())}, {"notes", notes}};
}

JsonReport describe_bake(const BakeRequest& request, const BakeReport& report) {
  JsonReport json = {{"vertices", report.vertices}, {"triangles", report.triangles},
                     {"parts", report.parts},       {"rays", report.execution.rays},
                     {"seconds", report.seconds},   {"device", report.device},
                     {"notes", report.notes}};
  json["new_vertices"] = report.new_vertices;
  if (const auto& update = report.update) {
    JsonReport& own = json["update"] = {
        {"of", request.update.value().string()},
        {"share", update->share},
        {"why_whole", update->why_whole.empty() ? JsonReport() : JsonReport(update->why_whole)}};
    update->changes.for_each(
        [&](const char* kind, const auto& names) { own["changes"][kind] = names; });
  }
  json.update(describe_execution(report.execution, request.run));
  if (report.execution.device.launches > 0) json["device_counters"] = report.execution.device;
  for (const Path& output : request.outputs) json["files"].push_back(output.string());
  if (const auto& shadow = report.ground_shadow) {
    json["ground_shadow"] = {{"file", request.ground_shadow->string()},
                             {"x", {shadow->low.x, shadow->high.x}},
                             {"y", shadow->low.y},
                             {"z", {shadow->low.z, shadow->high.z}}};
  }
  if (request.run.trace) json["critical_path"] = describe_critical_path(report.critical_path);
  return json;
}

JsonReport describe_check(const CheckReport& report, bool lists_parts) {
  JsonReport json = {{"passed", true}, {"findings", JsonReport::array()}};
  if (report.scene) {
    const Scene& scene = *report.scene;
    const glm::dvec3 size = measure_bounds(scene).high - measure_bounds(scene).low;
    json.update({{"vertices", scene.positions.size()},
                 {"triangles", scene.triangles.size()},
                 {"parts", scene.parts.size()},
                 {"size", {size.x, size.y, size.z}}});
    if (lists_parts) list_parts(scene, json);
  }
  for (const auto& [fails, kind, part, message, is_remark] : report.findings) {
    json["findings"].push_back({{"fails", fails},
                                {"kind", kind},
                                {"part", part},
                                {"message", message},
                                {"remark", is_remark}});
    if (fails) json["passed"] = false;
  }
  return json;
}

JsonReport describe_diff(const DiffReport& report) {
  JsonReport json = {{"changed", report.changed()}};
  for (const FileDiff& file : report.files) json["files"].push_back(describe_file_diff(file));
  return json;
}

}  // namespace vbake
