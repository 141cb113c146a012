#include "cluster/bake_file.h"

#include <fmt/chrono.h>

#include <list>
#include <nlohmann/json.hpp>

#include "bake/preview.h"
#include "bake/result_file.h"
#include "bake/version.h"
#include "cluster/stopwatch.h"
#include "io/bad_input.h"
#include "kernels/cpu/ray_tree.h"

namespace vbake {
namespace {

using Json = nlohmann::ordered_json;

void check_output(const BakeRequest& request, const Path& output) {
  const std::string extension = extension_of(output);
  const Settings& settings = request.settings;
  if (extension != ".h5" && extension != ".glb" && extension != ".png") {
    reject("{}: an output's name must end in .h5, .glb or .png", output.string());
  }
  if (extension == ".png" && !settings.wants(Output::kIllumination) &&
      !settings.wants(Output::kAo)) {
    reject("{}: a picture needs illumination or ao among --outputs", output.string());
  }
  if (extension == ".glb" && settings.outputs == std::set{Output::kTransferSh} &&
      !request.gltf.transfer) {
    reject("{}: it would get no attribute, since transfer_sh needs --export-transfer",
           output.string());
  }
  std::error_code missing;
  if (std::filesystem::equivalent(request.input, output, missing)) {
    reject("{}: an output may not replace the input", output.string());
  }
  require_writable(output);
}

void check_request(const BakeRequest& request) {
  validate(request.settings);
  validate(request.run);
  if (request.outputs.empty()) reject("name at least one output with -o");
  if (request.gltf.transfer && !request.settings.wants(Output::kTransferSh)) {
    reject("--export-transfer needs transfer_sh among --outputs");
  }
  for (const Path& output : request.outputs) check_output(request, output);
}

ResultHeader make_header(const BakeRequest& request, const BakeReport& report) {
  const Json provenance = {{"vbake", version()},
                           {"method", method_version()},
                           {"embree", kernel::embree_version()},
                           {"device", report.device},
                           {"isa", kernel::name_of(request.run.isa)},
                           {"source", request.input.filename().string()},
                           {"created", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
                           {"rays", report.rays}};
  Json timings;
  for (const auto& [pass, seconds] : report.times) timings[pass] = seconds;
  // A file's name need not be UTF-8.
  return {to_json(request.settings),
          provenance.dump(-1, ' ', false, Json::error_handler_t::replace), timings.dump()};
}

void write_outputs(const BakeRequest& request, const Asset& asset, const VertexData& data,
                   const ResultHeader& header) {
  std::list<StagedFile> staged;
  for (const Path& output : request.outputs) {
    if (request.run.progress) request.run.progress("write", 1);
    const Path& path = staged.emplace_back(output).path();
    const std::string extension = extension_of(output);
    if (extension == ".h5") write_result(path, asset, data, header);
    if (extension == ".glb") write_file(path, encode_baked_glb(asset, data, request.gltf));
    if (extension == ".png")
      write_file(path, encode_png(render_preview(asset.scene, data, request.settings)));
  }
  for (StagedFile& file : staged) file.commit();
}

}  // namespace

BakeReport bake_file(const BakeRequest& request) {
  const Stopwatch whole;
  check_request(request);
  const Asset asset = load_gltf(request.input, request.asset_root);
  BakeReport report;
  report.vertices = asset.scene.positions.size();
  report.triangles = asset.scene.triangles.size();
  report.parts = asset.scene.parts.size();
  report.notes = asset.scene.notes;
  report.device = "cpu";
  report.times.push_back({"load", whole.seconds()});
  if (request.note) std::ranges::for_each(report.notes, request.note);

  const Bake bake = bake_scene(asset.scene, request.settings, request.run);
  report.tasks_run = bake.tasks_run;
  report.tasks_reused = bake.tasks_reused;
  report.rays = bake.execution.rays;
  report.times.insert(report.times.end(), bake.execution.times.begin(), bake.execution.times.end());

  const Stopwatch writing;
  write_outputs(request, asset, bake.data, make_header(request, report));
  report.times.push_back({"write", writing.seconds()});
  report.seconds = whole.seconds();
  return report;
}

}  // namespace vbake
