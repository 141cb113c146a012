#include "bake/passes/devices.h"
#include "cli/flags.h"
#include "cli/print.h"

namespace vbake::cli {
namespace {

void print_devices(bool as_json) {
  const std::vector<kernel::DeviceInfo> devices = list_devices();
  Json json = {{"auto", automatic_device(devices)}};
  for (const kernel::DeviceInfo& d : devices) {
    json["devices"].push_back({{"name", d.name},
                               {"model", d.model},
                               {"driver", d.driver},
                               {"gpu", d.is_gpu},
                               {"memory", d.memory},
                               {"usable", d.problem.empty()},
                               {"problem", d.problem}});
    std::string text = d.model.empty() ? "" : fmt::format("{} ({})", d.model, d.driver);
    if (d.memory > 0) text += fmt::format(", {} MB", d.memory / 1'000'000);
    if (d.name == automatic_device(devices)) text += ", the default";
    if (!d.problem.empty())
      text += fmt::format("{}unusable: {}", text.empty() ? "" : ", ", d.problem);
    if (!as_json) fmt::print("{:<10}{}\n", d.name, text);
  }
  if (as_json) print_json(json);
}

}  // namespace

Command devices_command() {
  const auto json = std::make_shared<bool>(false);
  return {"devices",
          "List what --device can name",
          "vbake devices",
          {switch_flag("json", "Print one JSON object", *json)},
          [json] {
            print_devices(*json);
            return 0;
          }};
}

}  // namespace vbake::cli
