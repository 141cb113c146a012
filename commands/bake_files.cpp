#include "commands/bake_files.h"

#include <fmt/chrono.h>

#include <list>

#include "bake/render/contact_sheet.h"
#include "bake/render/ground_shadow.h"
#include "bake/result/result_file.h"
#include "bake/settings/settings_json.h"
#include "bake/version.h"
#include "io/json_text.h"
#include "io/temporary.h"

namespace vbake {
namespace {

constexpr double kGroundShadowMargin = 1;  // in multiples of the asset's height

ResultHeader make_header(const BakeRequest& request, const Bake& bake) {
  nlohmann::ordered_json provenance = {
      {"vbake", version()},
      {"method", method_version()},
      {"method_revision", kMethodRevision},
      {"embree", kernel::embree_version()},
      {"device", bake.devices.label()},
      {"device_identity", bake.devices.identity},
      {"isa", kernel::name_of(bake.isa)},
      {"source", request.input.filename().string()},
      {"created", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
      {"rays", bake.execution.rays},
      {"named_files", request.named_files}};
  if (const auto& update = bake.update) {
    provenance["update"] = {
        {"of", {{"file", update->file}, {"created", update->created}, {"values", update->values}}},
        {"updates", update->updates},
        {"share", update->share}};
  }
  auto timings = nlohmann::ordered_json::object();
  for (const PassTime& time : bake.execution.times) timings[time.pass] = time.seconds;
  return {record_settings(request.settings), to_text(provenance), timings.dump()};
}

}  // namespace

Written write_outputs(const BakeRequest& request, const Asset& asset, const KernelScene& scene,
                      const Bake& bake) {
  const Settings& settings = request.settings;
  Written written;
  std::list<StagedFile> staged;
  const auto write_staged = [&](const Path& output, const Bytes& bytes) {
    const Timed timed(SpanKind::kIo, output.filename(), bytes.size());
    write_file(staged.emplace_back(output).path(), bytes);
  };
  for (const Path& output : request.outputs) {
    if (request.run.progress) request.run.progress("write", 1);
    if (extension_of(output) == ".h5") {
      const std::vector<glm::vec3> albedos = vertex_albedos(scene);
      const Timed timed(SpanKind::kIo, output.filename());
      write_result(
          staged.emplace_back(output).path(),
          {make_header(request, bake), list_part_records(asset.scene), asset.scene.positions,
           asset.scene.normals, albedos, asset.scene.triangles, bake.data, bake.noise, asset.glb,
           asset.scene.new_vertices, bake.sun_light, bake.basis});
    }
    if (extension_of(output) == ".png")
      write_staged(output, encode_png(render_preview(scene, bake.data, settings)));
    if (is_export_file(output))
      write_staged(output,
                   encode_export(output, asset, bake.data, request.export_options, written.notes));
  }
  if (request.ground_shadow) {
    const GroundShadow shadow(scene, settings, kGroundShadowMargin, request.ground_shadow_size);
    write_staged(*request.ground_shadow, encode_png(shadow.to_picture()));
    written.ground_shadow = shadow.rectangle();
  }
  // The last chance to cancel.
  if (request.run.progress) request.run.progress("write", 1);
  for (StagedFile& file : staged) file.commit();
  return written;
}

Result take_result(const BakeRequest& request, Asset& asset, const KernelScene& scene, Bake& bake) {
  Scene& mesh = asset.scene;
  return {.path = kResultInMemory,
          .header = make_header(request, bake),
          .parts = list_part_records(mesh),
          .positions = std::move(mesh.positions),
          .normals = std::move(mesh.normals),
          .albedos = vertex_albedos(scene),
          .triangles = std::move(mesh.triangles),
          .data = std::move(bake.data),
          .noise = std::move(bake.noise),
          .source = std::move(asset.glb),
          .new_vertices = std::move(mesh.new_vertices),
          .sun_light = std::move(bake.sun_light),
          .basis = std::move(bake.basis)};
}

}  // namespace vbake
