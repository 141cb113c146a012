#include "commands/devices.h"

#include "cli/command.h"
#include "cli/print.h"

namespace vbake::cli {
namespace {

struct DevicesFlags {
  bool json = false;
  bool test = false;
};

std::string describe_device(const kernel::DeviceInfo& d, bool is_default) {
  std::string text = d.model.empty() ? "" : fmt::format("{} ({})", d.model, d.driver);
  if (d.memory > 0) text += fmt::format(", {} MB", d.memory / 1'000'000);
  if (d.is_exclusive) text += ", for one process at a time";
  if (is_default) text += ", the default";
  if (!d.problem.empty())
    text += fmt::format("{}unusable: {}", text.empty() ? "" : ", ", d.problem);
  return text;
}

// Returns whether the device passed.
bool report_verdict(const std::string& name, bool as_json, Json& entry) {
  const DeviceVerdict verdict = judge_device(name);
  const bool has_passed = verdict.failure.empty();
  const char* word = name == "cpu" ? "reference" : has_passed ? "pass" : "fail";
  entry["test"] = {{"verdict", word},
                   {"failure", verdict.failure},
                   {"rays_per_second", verdict.rays_per_second}};
  if (!as_json)
    fmt::print("{:<10}{}: {}\n", "", word,
               has_passed
                   ? fmt::format("{:.1f} million rays a second", verdict.rays_per_second / 1e6)
                   : verdict.failure);
  return has_passed;
}

int print_devices(const DevicesFlags& flags) {
  const std::vector<kernel::DeviceInfo> devices = list_devices();
  Json json = {{"auto", automatic_device(devices)}};
  int status = 0;
  for (const kernel::DeviceInfo& d : devices) {
    Json entry = {{"name", d.name},      {"model", d.model},   {"driver", d.driver},
                  {"gpu", d.is_gpu},     {"memory", d.memory}, {"usable", d.problem.empty()},
                  {"problem", d.problem}};
    if (!flags.json)
      fmt::print("{:<10}{}\n", d.name, describe_device(d, d.name == automatic_device(devices)));
    if (flags.test && d.problem.empty() && !report_verdict(d.name, flags.json, entry))
      status = kFoundSomething;
    json["devices"].push_back(entry);
  }
  if (flags.json) print_json(json);
  return status;
}

}  // namespace

Command devices_command() {
  const auto flags = std::make_shared<DevicesFlags>();
  return {
      "devices",
      "List what --device can name",
      "vbake devices --test",
      {switch_flag("test",
                   "Compare each with the CPU on a small bake, and time it; exit 1 if any fails",
                   flags->test),
       switch_flag("json", "Print one JSON object", flags->json)},
      [flags] { return print_devices(*flags); }};
}

}  // namespace vbake::cli
