#include "cluster/bake_file.h"

#include <fmt/chrono.h>

#include <list>
#include <nlohmann/json.hpp>

#include "bake/ground_shadow.h"
#include "bake/parallel.h"
#include "bake/passes.h"
#include "bake/preview.h"
#include "bake/result_file.h"
#include "bake/settings_json.h"
#include "bake/version.h"
#include "cluster/stopwatch.h"
#include "io/bad_input.h"
#include "kernels/cpu/ray_tree.h"

namespace vbake {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kGroundShadowMargin = 1;  // heights of the asset

void check_output(const BakeRequest& request, const Path& output) {
  const std::string extension = extension_of(output);
  const Settings& settings = request.settings;
  if (extension != ".h5" && extension != ".png" && !is_export_file(output))
    reject("{}: an output's name must end in .h5, .glb, .gltf, .ply or .png", output.string());
  if (extension == ".png" && !settings.wants(Output::kIllumination) && !settings.wants(Output::kAo))
    reject("{}: a picture needs illumination or ao among --outputs", output.string());
}

void check_request(const BakeRequest& request) {
  validate(request.settings);
  validate(request.load);
  validate(request.run);
  for (const Path& output : request.outputs) check_output(request, output);
  std::vector<Path> outputs = request.outputs;
  if (request.ground_shadow) {
    if (extension_of(*request.ground_shadow) != ".png") reject("--ground-shadow must name a .png");
    if (request.ground_shadow_size < 16 || request.ground_shadow_size > 8192)
      reject("--ground-shadow-size must be from 16 to 8192, not {}", request.ground_shadow_size);
    outputs.push_back(*request.ground_shadow);
  }
  std::vector<Path> inputs = request.blockers;
  inputs.push_back(request.input);
  require_outputs(outputs, inputs);
}

Settings load_settings(const BakeRequest& request, std::vector<std::string>& notes) {
  Settings settings = request.settings;
  if (request.sky)
    settings.sky_picture = {request.sky->filename(),
                            std::make_shared<Radiances>(load_radiances(*request.sky))};
  for (const Path& path : request.blockers) {
    const LoadOptions options{request.load.root,
                              {},
                              request.load.z_up && !is_gltf_file(path),
                              request.load.crease_degrees};
    const auto scene = std::make_shared<Scene>(load_asset(path, options).scene);
    for (const std::string& note : scene->notes)
      notes.push_back(fmt::format("its blocker {}: {}", path.string(), note));
    settings.blockers.push_back({path.filename(), scene});
  }
  return settings;
}

ResultHeader make_header(const BakeRequest& request, const Settings& settings,
                         const BakeReport& report) {
  const Json provenance = {{"vbake", version()},
                           {"method", method_version()},
                           {"embree", kernel::embree_version()},
                           {"device", report.device},
                           {"device_identity", report.device_identity},
                           {"isa", kernel::name_of(request.run.isa)},
                           {"source", request.input.filename().string()},
                           {"created", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
                           {"rays", report.rays}};
  Json timings;
  for (const auto& [pass, seconds] : report.times) timings[pass] = seconds;
  // A file's name need not be UTF-8.
  return {to_json(settings, request.load),
          provenance.dump(-1, ' ', false, Json::error_handler_t::replace), timings.dump()};
}

struct Subject {
  Asset asset;
  Settings settings;
  KernelScene scene;
};

void write_outputs(const BakeRequest& request, const Subject& subject, const VertexData& data,
                   BakeReport& report) {
  const auto& [asset, settings, scene] = subject;
  std::list<StagedFile> staged;
  for (const Path& output : request.outputs) {
    if (request.run.progress) request.run.progress("write", 1);
    const Path& path = staged.emplace_back(output).path();
    if (extension_of(output) == ".h5")
      write_result(path, asset, vertex_albedos(scene), data,
                   make_header(request, settings, report));
    if (extension_of(output) == ".png")
      write_file(path, encode_png(render_preview(scene, data, settings)));
    if (is_export_file(output))
      write_file(path, encode_export(output, asset, data, request.export_options, report.notes));
  }
  if (request.ground_shadow) {
    const GroundShadow shadow(scene, settings, kGroundShadowMargin, request.ground_shadow_size);
    write_file(staged.emplace_back(*request.ground_shadow).path(), encode_png(shadow.to_picture()));
    report.ground_shadow = shadow.rectangle();
  }
  for (StagedFile& file : staged) file.commit();
}

}  // namespace

BakeReport bake_file(const BakeRequest& request) {
  const Stopwatch whole;
  check_request(request);
  if (request.run.threads > 0) set_thread_count(static_cast<int>(request.run.threads));
  BakeReport report;
  size_t told = 0;
  const auto tell = [&](const std::vector<std::string>& more) {
    report.notes.insert(report.notes.end(), more.begin(), more.end());
    for (; request.note && told < report.notes.size(); ++told) request.note(report.notes[told]);
  };

  Subject subject{
      load_asset(request.input, request.load), load_settings(request, report.notes), {}};
  const Scene& scene = subject.asset.scene;
  tell(scene.notes);
  subject.scene = prepare_scene(scene, subject.settings);
  tell(subject.scene.notes);
  if (std::ranges::any_of(request.outputs, is_export_file))
    validate(request.export_options, output_names(subject.settings, subject.scene.group_names),
             scene);
  report.vertices = scene.positions.size();
  report.triangles = scene.triangles.size();
  report.parts = scene.parts.size();

  report.times.push_back({"load", whole.seconds()});

  const Bake bake = bake_scene(subject.scene, subject.settings, request.run);
  report.device = bake.device;
  report.device_identity = bake.device_identity;
  report.tasks_run = bake.tasks_run;
  report.tasks_reused = bake.tasks_reused;
  report.rays = bake.execution.rays;
  report.times.insert(report.times.end(), bake.execution.times.begin(), bake.execution.times.end());

  const Stopwatch writing;
  write_outputs(request, subject, bake.data, report);
  report.times.push_back({"write", writing.seconds()});
  tell(bake.notes);
  report.seconds = whole.seconds();
  return report;
}

}  // namespace vbake
