#include "commands/library/given_flags.h"

#include <fmt/format.h>

#include "commands/flags/config_file.h"
#include "commands/flags/config_keys.h"
#include "io/json_text.h"

namespace vbake {
namespace {

bool is_given_by_name(const Flag& flag) {
  return flag.syntax != Syntax::kOperand && flag.syntax != Syntax::kTables;
}

std::vector<Flag> with_config_flag(std::vector<Flag> flags, std::optional<Path>& config) {
  flags.push_back(
      {"config", Syntax::kPath, "FILE.toml", kConfigHelp, [&config](Text t) { config = t; }});
  return flags;
}

// The values that count for one flag, where a repeat may add to the first or replace it.
std::vector<std::string> gather_values(const library::Flags& given, const Flag& flag) {
  std::vector<std::string> values;
  for (const auto& [name, value] : given) {
    if (name != flag.name) continue;
    // No command line can hold one, and it would cut a path short.
    if (value.find('\0') != std::string::npos) reject("{}: it has a NUL in it", long_name(flag));
    if (flag.syntax == Syntax::kSwitch && value != "true" && value != "false")
      reject("{}: it must be true or false", long_name(flag));
    values.push_back(value);
  }
  if (values.size() < 2 || is_repeatable(flag.syntax)) return values;
  if (flag.syntax == Syntax::kPath)
    reject("{} takes one path, and is given several", long_name(flag));
  if (flag.syntax == Syntax::kList) return {fmt::format("{}", fmt::join(values, ","))};
  return {values.back()};
}

void require_known(const library::Flags& given, const std::vector<Flag>& flags, const char* kind) {
  for (const library::Flag& one : given) {
    const auto flag = std::ranges::find(flags, one.name, &Flag::name);
    if (flag == flags.end() || !is_given_by_name(*flag))
      reject("there is no {} '{}'", kind, one.name);
  }
}

void add_tables(const std::vector<library::Flags>& tables, const std::vector<Flag>& flags,
                Text name) {
  for (size_t t = 0; t < tables.size(); ++t) {
    const std::string origin = fmt::format("{} {}", name, t + 1);
    const std::vector<Flag> keys = std::ranges::find(flags, name, &Flag::name)->add_table(origin);
    with_error_context(origin, [&] {
      require_known(tables[t], keys, "key");
      for (const Flag& key : keys) {
        for (const std::string& text : gather_values(tables[t], key))
          with_error_context(key.name, [&] { key.set(text); });
      }
    });
  }
}

}  // namespace

void apply_request(const library::Request& request, const std::vector<Flag>& flags,
                   bool takes_config) {
  std::optional<Path> config;
  const std::vector<Flag> offered = takes_config ? with_config_flag(flags, config) : flags;
  require_known(request.flags, offered, "flag");
  std::set<std::string> ignored;
  for (const Flag& flag : flags) {
    if (flag.syntax == Syntax::kOperand) ignored.insert(flag.name);
  }
  for (const Flag& flag : offered) {
    for (const std::string& text : gather_values(request.flags, flag))
      give_flag(flag, text, ignored);
  }
  if (config) {
    ignored.erase("config");
    ignored.merge(keys_of_other_commands(flags));
    apply_config(*config, flags, ignored);
  }
  add_tables(request.rules, flags, "rule");
  add_tables(request.poses, flags, "pose");
}

std::vector<library::FlagInfo> describe_flags(const std::vector<Flag>& flags, bool takes_config) {
  std::optional<Path> config;
  std::vector<library::FlagInfo> infos;
  for (const Flag& flag : takes_config ? with_config_flag(flags, config) : flags) {
    if (!is_given_by_name(flag)) continue;
    infos.push_back({flag.name, flag.syntax == Syntax::kSwitch ? "" : flag.placeholder, flag.help,
                     is_repeatable(flag.syntax)});
  }
  return infos;
}

}  // namespace vbake
