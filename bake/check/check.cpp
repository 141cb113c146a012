#include "bake/check/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bake/check/face_faults.h"
#include "io/glob.h"

namespace vbake {
namespace {

constexpr double kSmallestLikely = 0.05;  // in metres, glTF's unit
constexpr double kLargestLikely = 100;

using Findings = std::vector<Finding>;

// In the order of how much they harm a bake.
constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kKinds{
    {{"load", "Loading"},
     {"size", "Size"},
     {"budget", "Budgets"},
     {"name", "Names"},
     {"rule", "Rules"},
     {"texture", "Textures"},
     {"flipped", "Flipped faces"},
     {"duplicate", "Duplicate triangles"},
     {"overlap", "Overlaps"},
     {"normals", "Normals"},
     {"degenerate", "Triangles with no area"}}};

size_t rank_of_kind(const Finding& finding) {
  size_t rank = 0;
  while (kKinds.at(rank).first != finding.kind) ++rank;
  return rank;
}

void check_size(const Scene& scene, const Limits& limits, Findings& findings) {
  const Bounds bounds = measure_bounds(scene);
  const glm::dvec3 size = bounds.high - bounds.low;
  const auto show = [](glm::dvec3 v) {
    return fmt::format("{:.4g} x {:.4g} x {:.4g}", v.x, v.y, v.z);
  };
  const auto report = [&](bool fails, const std::string& why) {
    findings.push_back({fails, "size", "", fmt::format("it measures {} m, {}", show(size), why)});
  };
  if (limits.min_size && glm::any(glm::lessThan(size, *limits.min_size)))
    report(true, "under the min-size of " + show(*limits.min_size));
  if (limits.max_size && glm::any(glm::greaterThan(size, *limits.max_size)))
    report(true, "over the max-size of " + show(*limits.max_size));
  const double longest = std::max({size.x, size.y, size.z});
  if (!limits.max_size && longest > kLargestLikely)
    report(false, "so it may be in centimetres or millimetres");
  if (!limits.min_size && longest < kSmallestLikely) report(false, "so its units may be wrong");
}

void check_budget(size_t triangles, std::optional<uint32_t> budget, const std::string& path,
                  Findings& findings) {
  if (!budget || triangles <= *budget) return;
  findings.push_back({true, "budget", path,
                      fmt::format("{} triangles are over the budget of {}", triangles, *budget)});
}

void check_names(const Scene& scene, const Part& part, const Limits& limits, Findings& findings) {
  const auto check = [&](const char* what, const std::string& name, const auto& patterns,
                         const auto& match) {
    if (patterns.empty() ||
        std::ranges::any_of(patterns, [&](const auto& p) { return match(p, name); }))
      return;
    findings.push_back({true, "name", part.path,
                        fmt::format("{} matches none of {}", what, fmt::join(patterns, ", "))});
  };
  const std::string& material = scene.materials[part.material].name;
  check("its node's name", part.path, limits.node_names, matches_node);
  check(fmt::format("its material \"{}\"", material).c_str(), material, limits.material_names,
        matches_name);
}

void report_faces(const Scene& scene, const Part& part, const FaceFaults& faults,
                  Findings& findings) {
  const auto warn = [&](const char* kind, size_t count, const std::string& what) {
    if (count > 0) findings.push_back({false, kind, part.path, fmt::format("{}: {}", what, count)});
  };
  const std::string other =
      faults.other_part ? fmt::format(", as of \"{}\"", scene.parts[*faults.other_part].path) : "";
  warn("duplicate", faults.duplicate, "duplicates of another triangle" + other);
  warn("overlap", faults.overlapping, "triangles that lie on another" + other);
  warn("degenerate", faults.degenerate, "triangles with no area");
  warn("normals", faults.against_winding, "triangles whose normals disagree with their winding");
  warn("flipped", faults.seams, "edges between a flipped triangle and its neighbour");
  if (faults.inside_out)
    findings.push_back({false, "flipped", part.path, "it is closed, and its normals face inwards"});
}

}  // namespace

Findings check_scene(const Scene& scene, const Settings& settings, const Limits& limits) {
  Findings findings;
  check_size(scene, limits, findings);
  check_budget(scene.triangles.size(), limits.max_triangles, "", findings);
  for (const std::string& note : scene.notes) findings.push_back({false, "load", "", note});

  KernelScene prepared = prepare_scene(scene, settings);
  for (const std::string& note : prepared.notes)
    findings.push_back({false, "rule", "", note, std::ranges::count(prepared.remarks, note) > 0});
  const std::vector<FaceFaults> faults = find_face_faults(scene, std::move(prepared));
  for (size_t p = 0; p < scene.parts.size(); ++p) {
    const Part& part = scene.parts[p];
    check_budget(part.triangles.count, limits.max_part_triangles, part.path, findings);
    check_names(scene, part, limits, findings);
    report_faces(scene, part, faults[p], findings);
    const std::string& problem = scene.materials[part.material].texture_problem;
    if (!problem.empty()) findings.push_back({false, "texture", part.path, problem});
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(!finding.fails, finding.is_remark, rank_of_kind(finding));
  });
  return findings;
}

std::string_view title_of(const Finding& finding) {
  return finding.is_remark ? "Found, and no fault" : kKinds[rank_of_kind(finding)].second;
}

}  // namespace vbake
