#include <map>
#include <memory>

#include "cli/command.h"
#include "cli/print.h"
#include "commands/gc.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct GcFlags {
  Path work;
  GcOptions options;
  bool json = false;
};

double parse_amount(Text text, const std::map<std::string, double>& units, const char* example) {
  const size_t end = std::min(text.find_first_not_of("0123456789. "), text.size());
  const auto unit = units.find(to_lower(text.substr(end)));
  if (end == 0 || unit == units.end()) reject("'{}' is not an amount such as {}", text, example);
  return parse_number(text.substr(0, end)) * unit->second;
}

uint64_t parse_size(Text text) {
  std::map<std::string, double> units{{"", 1}, {"b", 1}};
  double scale = 1;
  for (const std::string letter : {"k", "m", "g", "t"})
    units[letter] = units[letter + "b"] = units[letter + "ib"] = scale *= 1024;
  return static_cast<uint64_t>(std::min(parse_amount(text, units, "500M or 2T"), 1e18));
}

double parse_age(Text text) {
  return parse_amount(text, {{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"w", 604800}},
                      "90s, 30min, 12h, 7d or 2w");
}

int run(const GcFlags& flags) {
  if (flags.work.empty()) reject("name a work folder, as in: vbake gc work --max-size 200G");
  const GcReport report = collect_garbage(flags.work, flags.options);
  if (flags.json) {
    print_json({{"bytes_removed", report.bytes_removed},
                {"bytes_kept", report.bytes_kept},
                {"bytes_in_use", report.bytes_in_use},
                {"folders_removed", report.folders_removed}});
  }
  const auto in_mib = [](uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
  fmt::print(stderr, "{} {:.1f} MiB in {} folders; {:.1f} MiB stay, of which jobs use {:.1f}\n",
             flags.options.dry_run ? "would remove" : "removed", in_mib(report.bytes_removed),
             report.folders_removed, in_mib(report.bytes_kept), in_mib(report.bytes_in_use));
  return 0;
}

}  // namespace

Command gc_command() {
  const auto state = std::make_shared<GcFlags>();
  return {
      "gc",
      "Hold a work folder to a size or an age; safe beside running bakes",
      "vbake gc /farm/vbake --max-size 2T --max-age 30d",
      {{"folder", Syntax::kOperand, "DIR", "The work folder", [state](Text t) { state->work = t; }},
       {"max-size", Syntax::kValue, "SIZE", "Such as 500M or 2T",
        [state](Text t) { state->options.max_bytes = parse_size(t); }},
       {"max-age", Syntax::kValue, "AGE", "Since a file was last used, such as 12h or 30d",
        [state](Text t) { state->options.max_seconds = parse_age(t); }},
       switch_flag("dry-run", "Remove nothing", state->options.dry_run),
       switch_flag("json", "Print one JSON object", state->json)},
      [state] { return run(*state); }};
}

}  // namespace vbake::cli
