// Users' text reaches the page only as JSON, and the page's scripts never insert it as markup.
#include "bake/report/report.h"

#include "bake/compare/align.h"
#include "bake/scene/mesh.h"
#include "bake/scene/roles.h"
#include "bake/scene/sky.h"
#include "bake/settings/outputs.h"
#include "io/json_text.h"
#include "io/markup.h"

namespace vbake {
namespace {

using PageJson = nlohmann::ordered_json;

// The arrays that follow the page's markup, each in base64.
class Attachments {
 public:
  template <class T>
  size_t add(const std::vector<T>& values) {
    text_ += fmt::format(R"(<script type="application/octet-stream" id="array{}">)", count_);
    text_ += to_base64(std::as_bytes(std::span(values)));
    text_ += "</script>\n";
    return count_++;
  }

  // Light has any range, so it stays float. Other outputs lie from -1 to 1, where 16 bits are finer
  // than any bake's noise.
  PageJson add_output(const std::string& name, const VertexArray& array) {
    PageJson output = {{"shape", array.shape},
                       {"width", array.width()},
                       {"isLight", output_of(name).is_light && !output_of(name).is_sh()},
                       {"isSh", output_of(name).is_sh()}};
    if (output_of(name).is_light) {
      output.update({{"type", "float"}, {"scale", 1}, {"array", add(array.values)}});
      return output;
    }
    std::vector<int16_t> steps(array.values.size());
    std::ranges::transform(array.values, steps.begin(), [](float value) {
      return static_cast<int16_t>(
          std::lround(kernel::smaller(kernel::larger(value, -1), 1) * 32767));
    });
    output.update({{"type", "short"}, {"scale", 1.0 / 32767}, {"array", add(steps)}});
    return output;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  size_t count_ = 0;
};

PageJson describe_bake(const Result& result, const VertexData& data, Attachments& attachments) {
  PageJson bake = {{"name", result.path.filename().string()},
                   {"settings", PageJson::parse(result.header.settings)},
                   {"provenance", PageJson::parse(result.header.provenance)},
                   {"timings", PageJson::parse(result.header.timings)},
                   {"outputs", PageJson::object()}};
  for (const auto& [name, array] : data)
    bake["outputs"][name] = attachments.add_output(name, array);
  return bake;
}

PageJson describe_mesh(const Result& result, Attachments& attachments) {
  const auto [asset, looks] = restore_asset(result);
  const KernelSpace space(measure_bounds(asset.scene));
  std::vector<glm::vec3> positions;
  std::vector<glm::u8vec3> albedos;  // stored as square roots, for more precision in dark colours
  for (size_t v = 0; v < result.positions.size(); ++v) {
    positions.push_back(space.to_kernel(result.positions[v]));
    albedos.emplace_back(glm::sqrt(glm::clamp(result.albedos[v], 0.0F, 1.0F)) * 255.0F + 0.5F);
  }
  PageJson mesh = {{"centre", {space.centre.x, space.centre.y, space.centre.z}},
                   {"diagonal", 1 / space.scale},
                   {"positions", attachments.add(positions)},
                   {"albedos", attachments.add(albedos)},
                   {"triangles", attachments.add(result.triangles)}};
  const Roles roles = assign_roles(asset.scene, looks);
  for (size_t p = 0; p < result.parts.size(); ++p) {
    const PartRecord& part = result.parts[p];
    const Material& material = roles.parts[p].material;
    mesh["parts"].push_back(
        {{"path", part.path},
         {"material", part.material},
         {"firstVertex", part.vertices.first},
         {"first", part.triangles.first},
         {"count", part.triangles.count},
         {"shown", roles.parts[p].is_drawn && (roles.parts[p].levels & 1) != 0},
         {"isGlass", material.transmission > 0 || material.alpha_mode == AlphaMode::kBlend}});
  }
  return mesh;
}

PageJson describe_changes(const Comparison& found) {
  PageJson changes = {{"changed", found.changed()},
                      {"added", found.added_parts},
                      {"removed", found.removed_parts},
                      {"parts", PageJson::array()}};
  for (const Difference& part : found.parts) {
    if (part.fails())
      changes["parts"].push_back(
          {{"path", part.part.value()}, {"output", part.output}, {"bias", part.bias}});
  }
  return changes;
}

// The sky's SH. The made-up daylight is blue above, dim below and warm towards +X, so that rotating
// it has a visible effect.
PageJson describe_sky(const Settings& lights) {
  const std::vector<glm::vec3> daylight{
      {2.1, 2.2, 2.5}, {0.5, 0.7, 1.1}, {0, 0, 0}, {0.9, 0.6, 0.2}};
  const bool is_given = lights.sky_picture || lights.sky != Settings().sky;
  PageJson sky;
  for (const glm::vec3 c : is_given ? project_sky(lights, 25) : daylight)
    sky.push_back({c.r, c.g, c.b});
  return sky;
}

// Escapes '<', so that no text in the JSON can close its <script> element.
std::string as_script_text(const PageJson& json) {
  std::string text;
  for (const char letter : to_text(json))
    text += letter == '<' ? "\\u003c" : std::string(1, letter);
  return text;
}

}  // namespace

std::string make_report(const Baseline& bake, const std::optional<Baseline>& against,
                        const Settings& lights) {
  validate(lights);
  const Result& result = bake.result.value();
  Attachments attachments;
  PageJson data = {{"mesh", describe_mesh(result, attachments)}, {"sky", describe_sky(lights)}};
  data["bakes"].push_back(describe_bake(result, result.data, attachments));
  if (against) {
    const Result& other = against->result.value();
    data["bakes"].push_back(describe_bake(other, align(other, result).data, attachments));
    data["changes"] = describe_changes(compare(*against, bake, {}));
  }
  PageJson modules;
  for (const std::string name : {"colors", "main", "picking", "relight", "viewer"})
    modules["imports"]["vbake/" + name] =
        "data:text/javascript;base64," +
        to_base64(std::as_bytes(std::span(report_file(name + ".mjs"))));
  return fmt::format(
      "{}<script type=\"application/json\" id=\"data\">{}</script>\n{}<script "
      "type=\"importmap\">{}</script>\n"
      "<script type=\"module\">import 'vbake/main';</script>\n",
      report_file("page.html"), as_script_text(data), attachments.text(), modules.dump());
}

}  // namespace vbake
