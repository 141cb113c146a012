// Users' text reaches the page only as JSON, and the page's scripts never insert it as markup.
#include "bake/report/report.h"

#include "bake/compare/heat_map.h"
#include "bake/compare/verdict.h"
#include "bake/report/own_sky.h"
#include "bake/scene/mesh.h"
#include "bake/scene/roles.h"
#include "bake/scene/sky.h"
#include "bake/settings/outputs.h"
#include "io/hash.h"
#include "io/json_text.h"
#include "io/markup.h"

namespace vbake {
namespace {

using PageJson = nlohmann::ordered_json;

// The arrays that follow the page's markup, each in base64. What two bakes share is stored once.
class Attachments {
 public:
  template <class T>
  size_t add(const std::vector<T>& values) {
    const auto [entry, is_new] = indices_.emplace(Digest().add(values).hex(), indices_.size());
    if (!is_new) return entry->second;
    text_ += fmt::format(R"(<script type="application/octet-stream" id="array{}">)", entry->second);
    text_ += to_base64(std::as_bytes(std::span(values)));
    text_ += "</script>\n";
    return entry->second;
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
  std::map<std::string, size_t> indices_;  // by hash
};

PageJson describe_sky(const std::vector<glm::vec3>& coefficients) {
  PageJson sky;
  for (const glm::vec3 c : coefficients) sky.push_back({c.r, c.g, c.b});
  return sky;
}

// The file's name, with as many of its folders as tell it from the other.
std::string label_beside(const Path& path, const Path& other) {
  const Path own = std::filesystem::absolute(path).lexically_normal();
  const Path rival = std::filesystem::absolute(other).lexically_normal();
  auto [first, theirs] = std::pair(std::prev(own.end()), std::prev(rival.end()));
  Path label = *first;
  for (; own != rival && *first == *theirs && first != own.begin() && theirs != rival.begin();
       --theirs)
    label = *--first / label;
  return label;
}

PageJson describe_mesh(const Result& result, const KernelSpace& space, Attachments& attachments) {
  const auto [asset, looks] = restore_asset(result);
  std::vector<glm::vec3> positions;
  std::vector<glm::u8vec3> albedos;  // stored as square roots, for more precision in dark colours
  for (size_t v = 0; v < result.positions.size(); ++v) {
    positions.push_back(space.to_kernel(result.positions[v]));
    albedos.emplace_back(glm::sqrt(glm::clamp(result.albedos[v], 0.0F, 1.0F)) * 255.0F + 0.5F);
  }
  PageJson mesh = {{"positions", attachments.add(positions)},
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
         {"vertexCount", part.vertices.count},
         {"first", part.triangles.first},
         {"count", part.triangles.count},
         {"shown", roles.parts[p].is_drawn && (roles.parts[p].levels & 1) != 0},
         {"isGlass", material.transmission > 0 || material.alpha_mode == AlphaMode::kBlend}});
  }
  return mesh;
}

PageJson describe_bake(const Result& result, const Result& other, const KernelSpace& space,
                       Attachments& attachments) {
  PageJson bake = {{"name", label_beside(result.path, other.path)},
                   {"settings", PageJson::parse(result.header.settings)},
                   {"provenance", PageJson::parse(result.header.provenance)},
                   {"timings", PageJson::parse(result.header.timings)},
                   {"mesh", describe_mesh(result, space, attachments)},
                   {"sky", describe_sky(recover_sky(result))},
                   {"outputs", PageJson::object()}};
  for (const auto& [name, array] : result.data)
    bake["outputs"][name] = attachments.add_output(name, array);
  return bake;
}

// In 255ths of four times the top, since the page's exposure can bring more than the top into view.
PageJson describe_heat(const Heat& heat, Attachments& attachments) {
  const double step = 4 * heat.top / 255;
  std::vector<uint8_t> steps(heat.values.size());
  std::ranges::transform(heat.values, steps.begin(), [&](float value) {
    return static_cast<uint8_t>(std::fmin(value / step + 0.5, 255));
  });
  return {{"array", attachments.add(steps)},
          {"scale", step},
          {"top", heat.top},
          {"isBeyondNoise", heat.is_beyond_noise}};
}

PageJson describe_changes(const Baseline& before, const Baseline& after, const KernelSpace& space,
                          Attachments& attachments) {
  const Comparison found = compare(before, after, {});
  PageJson changes = {{"changed", found.changed()},     {"verdict", describe_verdict(found)},
                      {"remarks", list_remarks(found)}, {"parts", PageJson::array()},
                      {"remeshed", PageJson::array()},  {"heat", PageJson::object()}};
  for (const ChangedPart& part : list_changed_parts(found)) {
    PageJson& entry = changes["parts"].emplace_back(
        PageJson{{"path", part.path}, {"reasons", part.reasons}, {"output", part.output}});
    if (!part.place) continue;
    const glm::vec3 centre = space.to_kernel(part.place->centre);
    entry["place"] = {{"centre", {centre.x, centre.y, centre.z}},
                      {"radius", part.place->radius * space.scale}};
  }
  for (const Difference& part : found.parts) {
    if (part.remeshed && part.output == found.outputs[0].output)
      changes["remeshed"].push_back(part.part.value());
  }
  for (const Difference& whole : found.outputs) {
    if (whole.fails()) changes["remarks"].push_back("all parts: " + describe_failure(whole));
    changes["heat"][whole.output] =
        describe_heat(measure_heat(found, after, whole.output), attachments);
  }
  return changes;
}

// Null unless the command has asked for a sky.
PageJson describe_given_sky(const Settings& lights) {
  const Settings usual;
  const bool is_given =
      lights.sky_picture || lights.sky != usual.sky || lights.sky_intensity != usual.sky_intensity;
  return is_given ? describe_sky(project_sky(lights, 25)) : PageJson();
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
  const KernelSpace space(bake.summary.bounds);
  PageJson data = {{"centre", {space.centre.x, space.centre.y, space.centre.z}},
                   {"diagonal", 1 / space.scale},
                   {"givenSky", describe_given_sky(lights)}};
  const Result& other = against ? against->result.value() : result;
  data["after"] = describe_bake(result, other, space, attachments);
  if (against) {
    data["before"] = describe_bake(other, result, space, attachments);
    data["changes"] = describe_changes(*against, bake, space, attachments);
  }
  PageJson modules;
  for (const std::string name : {"camera", "changes", "colors", "data", "dom", "framing", "legend",
                                 "lights", "main", "navigation", "parts", "paths", "picking",
                                 "picture", "records", "relight", "stage", "vertex", "viewer"})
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
