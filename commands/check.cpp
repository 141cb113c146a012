#include "commands/check.h"

#include "io/bad_input.h"

namespace vbake {

CheckReport check_file(const CheckRequest& request) {
  // If the input is not a file, read_file throws with the system's reason.
  if (!std::filesystem::is_regular_file(request.input)) read_file(request.input);
  validate(request.settings);
  try {
    Scene scene = load_asset(request.input, request.settings.load).scene;
    std::vector<Finding> findings = check_scene(scene, request.settings, request.limits);
    return {std::move(scene), std::move(findings)};
  } catch (const BadInput& problem) {
    return {{}, {{true, "load", "", problem.what()}}};
  }
}

}  // namespace vbake
