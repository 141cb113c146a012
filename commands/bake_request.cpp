#include "commands/bake_request.h"

#include <algorithm>

#include "bake/settings/outputs.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

void check_output(const Settings& settings, const Path& output) {
  require_bake_format(output);
  if (extension_of(output) == ".png" && !settings.wants(kIllumination) && !settings.wants(kAo))
    reject("{}: a picture needs illumination or ao among --outputs", output.string());
}

}  // namespace

std::vector<Path> BakeRequest::output_files() const {
  std::vector<Path> files = outputs;
  if (ground_shadow) files.push_back(*ground_shadow);
  return files;
}

void BakeRequest::require_outputs_apart_from(const std::vector<Path>& inputs) const {
  if (!returns_result || !output_files().empty()) require_outputs(output_files(), inputs);
}

void validate(const BakeRequest& request) {
  validate(request.settings);
  validate(request.run);
  for (const Path& output : request.outputs) check_output(request.settings, output);
  if (request.ground_shadow) {
    if (extension_of(*request.ground_shadow) != ".png") reject("--ground-shadow must name a .png");
    if (request.ground_shadow_size < 16 || request.ground_shadow_size > 8192)
      reject("--ground-shadow-size must be from 16 to 8192, not {}", request.ground_shadow_size);
  }
  std::vector<Path> inputs{request.input};
  for (const InputFile<Scene>& blocker : request.settings.blockers) inputs.push_back(blocker.path);
  if (request.settings.views) inputs.push_back(request.settings.views->path);
  std::vector<Path> files = request.output_files();
  if (request.returns_result && files.empty()) {
    if (request.run.trace) require_outputs({*request.run.trace}, inputs);
    return;
  }
  require_outputs(std::move(files), request.run, inputs);
}

BakeRequest with_absolute_paths(BakeRequest request) {
  const auto make_absolute = [](Path& path) { path = std::filesystem::absolute(path); };
  make_absolute(request.input);
  std::ranges::for_each(request.outputs, make_absolute);
  for (std::optional<Path>* path : {&request.ground_shadow, &request.run.kernel_dir}) {
    if (*path) make_absolute(**path);
  }
  return request;
}

}  // namespace vbake
