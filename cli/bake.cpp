#include <algorithm>
#include <memory>

#include "cli/flags.h"
#include "cli/interrupt.h"
#include "cli/print_json.h"
#include "cli/progress.h"
#include "cluster/bake_file.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

using Text = const std::string&;

// The flags that only mean something together are kept apart until all have been read.
struct BakeFlags {
  BakeRequest request;
  std::optional<glm::dvec3> sun;
  std::optional<glm::dvec3> sun_color;
  std::optional<bool> ground;
  std::optional<double> ground_height;
  std::optional<glm::dvec3> ground_albedo;
  bool json = false;
  bool quiet = false;
};

std::set<Output> parse_outputs(Text text) {
  std::set<Output> outputs;
  for (const std::string_view name : split_list(text))
    outputs.insert(static_cast<Output>(parse_choice(name, kOutputNames)));
  return outputs;
}

void require_device(Text name) {
  if (name.starts_with("opencl") || name.starts_with("cuda")) {
    throw std::runtime_error(
        fmt::format("--device {}: this vbake has no GPU kernels; use cpu", name));
  }
  parse_choice(name, std::array<std::string_view, 2>{"auto", "cpu"});
}

std::vector<Flag> file_flags(BakeRequest& r) {
  using enum FlagKind;
  return {
      {"input", kOperand, "FILE", "The asset, as .gltf or .glb", [&](Text t) { r.input = t; }},
      {"output", kPaths, "FILE",
       "A result (.h5), the asset with attributes (.glb) or a picture (.png); repeatable",
       [&](Text t) { r.outputs.emplace_back(t); }, 'o'},
      {"asset-root", kPath, "DIR", "The folder that the asset's files may lie in (its own)",
       [&](Text t) { r.asset_root = t; }},
      switch_flag("export-transfer", "Add _TRANSFER_SH_n to a .glb", r.gltf.transfer),
  };
}

std::vector<Flag> setting_flags(Settings& s) {
  using enum FlagKind;
  return {
      count_flag("samples", "Mean budget of samples for a vertex (64)", s.samples),
      count_flag("bounces", "Diffuse bounces; 0 is direct light (3)", s.bounces),
      count_flag("bands", "SH bands, 2 to 5 (3)", s.bands),
      {"fit", kValue, "point|area", "The value at a vertex, or the mean around it (area)",
       [&](Text t) { s.fit = static_cast<Fit>(parse_choice(t, kFitNames)); }},
      {"outputs", kValue, "A,B",
       "Of ao, bent_normal, occlusion_sh, transfer_sh, illumination (all)",
       [&](Text t) { s.outputs = parse_outputs(t); }},
      count_flag("seed", "Picks another set of random samples (0)", s.seed),
      {"sky", kValue, "V|R,G,B", "Radiance of the sky (1)",
       [&](Text t) { s.sky = parse_color(t); }},
  };
}

std::vector<Flag> sun_and_ground_flags(BakeFlags& f) {
  using enum FlagKind;
  return {
      {"sun", kValue, "X,Y,Z", "Add a sun in this direction; Y is up",
       [&](Text t) { f.sun = parse_vector(t); }},
      {"sun-color", kValue, "V|R,G,B", "What it adds to a surface that faces it (1)",
       [&](Text t) { f.sun_color = parse_color(t); }},
      {"ground", kSwitch, "", "Add an endless floor that shadows and reflects",
       [&](Text t) { f.ground = t == "true"; }},
      {"ground-height", kValue, "Y", "Its height (the lowest vertex); implies --ground",
       [&](Text t) { f.ground_height = parse_number(t); }},
      {"ground-albedo", kValue, "V|R,G,B", "Its albedo (0.3); implies --ground",
       [&](Text t) { f.ground_albedo = parse_color(t); }},
  };
}

std::vector<Flag> run_flags(BakeFlags& f) {
  using enum FlagKind;
  RunOptions& run = f.request.run;
  return {
      {"device", kValue, "auto|cpu", "What traces the rays (auto)", require_device},
      count_flag("threads", "Threads; 0 is one for each processor (0)", run.threads),
      {"isa", kValue, "NAME", "baseline, sse4.2, avx2 or avx512 (this machine's best)",
       [&run](Text t) { run.isa = static_cast<kernel::Isa>(parse_choice(t, kernel::kIsaNames)); }},
      count_flag("shards", "Tasks and files for each pass (1)", run.shards),
      {"work", kPath, "DIR", "Keep the passes' files here, and reuse them",
       [&run](Text t) { run.work = t; }},
      switch_flag("json", "Print a report on stdout as one JSON object", f.json),
      switch_flag("quiet", "Print no progress, notes or summary", f.quiet),
  };
}

BakeRequest make_request(const BakeFlags& flags) {
  BakeRequest request = flags.request;
  if (request.input.empty()) reject("name the asset to bake, as in: vbake bake car.glb -o car.h5");
  if (flags.sun_color && !flags.sun) reject("--sun-color needs --sun, the direction towards it");
  if (flags.sun) request.settings.sun = {*flags.sun, flags.sun_color.value_or(Sun().color)};
  if (flags.ground.value_or(flags.ground_height || flags.ground_albedo)) {
    request.settings.ground = {flags.ground_height, flags.ground_albedo.value_or(Ground().albedo)};
  }
  return request;
}

BakeReport bake_with_progress(BakeRequest request, bool quiet) {
  ProgressMeter meter;
  request.run.progress = [&](Text pass, double done) {
    throw_if_interrupted();
    if (!quiet) meter.show(pass, done);
  };
  if (!quiet)
    request.note = [&](Text note) {
      fmt::print(stderr, "note: {}: {}\n", request.input.string(), note);
    };
  defer_interrupts();
  return bake_file(request);
}

Json to_json(const BakeRequest& request, const BakeReport& report) {
  Json json = {{"vertices", report.vertices},
               {"triangles", report.triangles},
               {"parts", report.parts},
               {"rays", report.rays},
               {"seconds", report.seconds},
               {"device", report.device},
               {"isa", kernel::name_of(request.run.isa)},
               {"tasks_run", report.tasks_run},
               {"tasks_reused", report.tasks_reused},
               {"notes", report.notes}};
  for (const auto& [pass, seconds] : report.times) json["timings"][pass] = seconds;
  for (const Path& output : request.outputs) json["files"].push_back(output.string());
  return json;
}

void run(const BakeFlags& flags) {
  const BakeRequest request = make_request(flags);
  const BakeReport report = bake_with_progress(request, flags.quiet);
  if (flags.json) print_json(to_json(request, report));
  if (flags.quiet) return;
  fmt::print(stderr,
             "baked {} vertices and {} triangles in {:.1f} s on the {}: {} rays, {} tasks run, {} "
             "reused\n",
             report.vertices, report.triangles, report.seconds, report.device, report.rays,
             report.tasks_run, report.tasks_reused);
  for (const Path& output : request.outputs) fmt::print(stderr, "wrote {}\n", output.string());
}

}  // namespace

Command bake_command() {
  const auto state = std::make_shared<BakeFlags>();
  std::vector<Flag> flags;
  for (const auto& group : {file_flags(state->request), setting_flags(state->request.settings),
                            sun_and_ground_flags(*state), run_flags(*state)}) {
    flags.insert(flags.end(), group.begin(), group.end());
  }
  return {"bake",
          "Bake an asset",
          "vbake bake car.glb -o car.h5 -o baked.glb -o car.png --ground",
          flags,
          [state] { run(*state); },
          true};
}

}  // namespace vbake::cli
