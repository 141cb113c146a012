#include "commands/diff.h"

#include <list>

#include "bake/compare/digest.h"
#include "bake/compare/heat_map.h"
#include "bake/settings/outputs.h"
#include "io/json_text.h"
#include "io/temporary.h"

namespace vbake {
namespace {

// The results and digests under `folder`, keyed by relative path without the ending. A result wins
// over a digest of the same name. Work folders are skipped.
std::map<std::string, Path> list_bakes(const Path& folder) {
  std::map<std::string, Path> bakes;
  for (std::filesystem::recursive_directory_iterator next(folder), end; next != end; ++next) {
    const auto& entry = *next;
    if (entry.is_directory() && is_present(entry.path() / "jobs")) next.disable_recursion_pending();
    const std::string name = entry.path().lexically_relative(folder);
    for (const std::string_view ending : {kDigestEnding, ".h5"}) {
      if (!to_lower(name).ends_with(ending) || entry.path().filename().string().starts_with('.'))
        continue;
      Path& file = bakes[name.substr(0, name.size() - ending.size())];
      if (file.empty() || ending == ".h5") file = entry.path();
    }
  }
  return bakes;
}

std::vector<FileDiff> diff_folders(const DiffRequest& request) {
  if (!request.heat_maps.empty()) reject("--heat-map needs two results, not folders");
  std::map<std::string, std::array<Path, 2>> pairs;
  for (const auto& [name, file] : list_bakes(request.before)) pairs[name][0] = file;
  for (const auto& [name, file] : list_bakes(request.after)) pairs[name][1] = file;
  if (pairs.empty()) reject("neither folder has an .h5 or a {}", kDigestEnding);
  std::vector<FileDiff> files;
  for (const auto& [name, pair] : pairs) {
    FileDiff& file = files.emplace_back();
    file.name = name;
    if (pair[0].empty() || pair[1].empty()) {
      file.problem = "missing from " + (pair[0].empty() ? request.before : request.after).string();
      continue;
    }
    try {
      file.comparison = compare(load_baseline(pair[0]), load_baseline(pair[1]), request.options);
      file.comparison->vertex_errors.clear();
      for (Difference& part : file.comparison->parts) part.heat = std::vector<float>();
    } catch (const BadInput& problem) {
      file.problem = problem.what();
      file.is_bad_input = true;
    }
  }
  return files;
}

// The heat maps show the illumination, unless only other outputs have changed.
void write_heat_maps(const DiffRequest& request, const Baseline& after, DiffReport& report) {
  const Comparison& comparison = report.files[0].comparison.value();
  if (comparison.vertex_errors.empty())
    reject("--heat-map needs two results with a part and an output in common");
  const auto rank = [&](const Difference& whole) {
    const auto fails_here = [&](const Difference& part) {
      return part.output == whole.output && part.fails();
    };
    return std::pair(whole.fails() || std::ranges::any_of(comparison.parts, fails_here),
                     whole.output == kIllumination);
  };
  const Difference shown = std::ranges::max(comparison.outputs, {}, rank);
  report.heat_output = shown.output;
  const Heat heat = measure_heat(comparison, after, shown.output);
  report.heat_scale_max = heat.top;
  for (const Path& path : request.heat_maps)
    save_file(path, as_text(encode_heat_map(path, after.result.value(), heat)));
}

}  // namespace

DiffReport diff_files(const DiffRequest& request) {
  std::vector<Path> outputs = request.heat_maps;
  for (const Path& path : outputs) {
    if (extension_of(path) != ".png" && extension_of(path) != ".glb")
      reject("{}: a heat map's name must end in .png or .glb", path.string());
  }
  if (request.junit && extension_of(*request.junit) != ".xml") reject("--junit must name an .xml");
  if (request.junit) outputs.push_back(*request.junit);
  if (!outputs.empty()) require_outputs(outputs, {request.before, request.after});
  DiffReport report;
  if (std::filesystem::is_directory(request.before) ||
      std::filesystem::is_directory(request.after)) {
    for (const Path& path : {request.before, request.after}) {
      if (!std::filesystem::is_directory(path))
        reject("{}: there is no such folder to compare with the other", path.string());
    }
    report.files = diff_folders(request);
  } else {
    const Baseline before = load_baseline(request.before);
    const Baseline after = load_baseline(request.after);
    report.files.push_back({request.name.empty() ? request.after.string() : request.name,
                            compare(before, after, request.options), "", false});
    if (!request.heat_maps.empty()) write_heat_maps(request, after, report);
  }
  if (request.junit) save_file(*request.junit, diff_as_junit(report.files));
  return report;
}

Accepted accept_bakes(const Path& baseline, const Path& after) {
  std::map<Path, Path> sources{{baseline, after}};
  Accepted accepted;
  if (std::filesystem::is_directory(after)) {
    sources.clear();
    for (const auto& [name, file] : list_bakes(after))
      sources[baseline / (name + kDigestEnding)] = file;
    if (sources.empty()) reject("{}: it has no .h5 to accept", after.string());
    for (const auto& [name, file] :
         is_present(baseline) ? list_bakes(baseline) : std::map<std::string, Path>()) {
      if (extension_of(file) == ".h5")
        reject("{}: --accept writes digests, which this result would overrule", file.string());
      if (!sources.contains(file)) accepted.orphans.push_back(file);
    }
  }
  std::list<StagedFile> staged;
  for (const auto& entry : sources) {
    const auto& [digest, source] = entry;
    if (extension_of(digest) != ".json")
      reject("{}: --accept writes a digest, whose name must end in .json", digest.string());
    if (is_present(digest) && !is_digest_file(digest))
      reject("{}: it is not a vbake digest, so --accept does not replace it", digest.string());
    const Baseline bake = load_baseline(source);
    try_to_create_folders(digest.parent_path());
    require_writable(digest);
    write_file(staged.emplace_back(digest).path(),
               as_bytes(with_error_context(source.string(), [&] { return encode_digest(bake); })));
    accepted.written.push_back(digest);
  }
  for (StagedFile& file : staged) file.commit();
  return accepted;
}

}  // namespace vbake
