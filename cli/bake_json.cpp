#include "cli/bake_json.h"

#include "cli/run_flags.h"
#include "cluster/counters_json.h"

namespace vbake::cli {

Json describe_bake(const BakeRequest& request, const BakeReport& report) {
  Json json = {{"vertices", report.vertices}, {"triangles", report.triangles},
               {"parts", report.parts},       {"rays", report.execution.rays},
               {"seconds", report.seconds},   {"device", report.device},
               {"notes", report.notes}};
  json["new_vertices"] = report.new_vertices;
  if (const auto& update = report.update) {
    Json& own = json["update"] = {
        {"of", request.update.value().string()},
        {"share", update->share},
        {"why_whole", update->why_whole.empty() ? Json() : Json(update->why_whole)}};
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

}  // namespace vbake::cli
