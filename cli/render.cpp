#include "commands/render.h"
#include "bake/settings/outputs.h"
#include "bake/vertex_data.h"
#include "cli/command.h"
#include "cli/print.h"
#include "commands/flags/result_flags.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct RenderFlags {
  RenderRequest request;
  std::optional<glm::dvec3> position;
  std::optional<glm::dvec3> target;
  std::optional<double> fov;
  bool json = false;
  bool quiet = false;
};

int run(RenderFlags& flags) {
  RenderRequest& request = flags.request;
  if (request.result.empty()) reject("name a result, as in: vbake render car.h5 -o car.png");
  if (flags.position || flags.target || flags.fov) {
    if (!flags.position || !flags.target)
      reject("a camera of your own needs both --position and --target");
    Camera& camera = request.camera.emplace();
    camera.name = "given";
    camera.position = *flags.position;
    camera.forward = *flags.target - *flags.position;
    camera.fov = flags.fov.value_or(camera.fov);
  }
  render_file(request);
  print_written(request.result, {request.output}, {}, flags.json, flags.quiet);
  return 0;
}

}  // namespace

Command render_command() {
  using enum Syntax;
  const auto state = std::make_shared<RenderFlags>();
  RenderFlags& f = *state;
  RenderRequest& r = f.request;
  return {
      "render", "Make a picture of any output",
      "vbake render car.h5 -o ao.png --show ao --view left\n  vbake render car.h5 -o sheet.png "
      "--sheet",
      join_flags(
          {{result_operand(r.result),
            {"output", kPath, "FILE.png", "Where to write it", [&r](Text t) { r.output = t; }, 'o'},
            {"show", kValues, "A,B",
             "shaded, an output, or NAME:K for a coefficient of SH (shaded)",
             [&r](Text t) {
               for (const std::string_view name : split_list(t)) r.show.emplace_back(name);
             }},
            {"bounce", kValues, "N", "Show this bounce alone; 0 is direct light",
             [&r](Text t) { r.show.push_back(name_of_bounce(parse_count(t))); }},
            switch_flag("with-albedo", "Multiply the light that is shown by the albedo",
                        r.with_albedo),
            switch_flag("edges", "Draw the mesh's edges, in orange where --refine has added them",
                        r.edges),
            list_flag("view", "NAME",
                      "A camera's, or corner, far-corner, front, back, left, right, top or "
                      "bottom; repeatable (corner)",
                      r.cameras),
            {"views", kPath, "FILE.json", "A list of cameras, in place of the asset's",
             [&r](Text t) { r.views = t; }},
            {"position", kValue, "X,Y,Z", "A camera of your own stands here",
             [&f](Text t) { f.position = parse_vector(t); }},
            {"target", kValue, "X,Y,Z", "And looks here",
             [&f](Text t) { f.target = parse_vector(t); }},
            {"fov", kValue, "DEGREES", "From top to bottom (45)",
             [&f](Text t) { f.fov = parse_number(t); }},
            switch_flag("sheet", "A contact sheet of all outputs from all cameras", r.sheet),
            {"size", kValue, "WxH", "Of each panel (1280x800; 480x300 on a sheet)",
             [&r](Text t) { r.size = parse_resolution(t); }},
            {"exposure", kValue, "V", "Multiplies light (to suit what is seen)",
             [&r](Text t) { r.exposure = parse_number(t); }}},
           json_and_quiet_flags(f.json, f.quiet)}),
      [state] { return run(*state); }};
}

}  // namespace vbake::cli
