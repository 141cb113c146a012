#include "bake/settings/settings_json.h"

#include <fmt/format.h>

#include "bake/settings/settings_table.h"
#include "io/json_text.h"

namespace vbake {
namespace {

using Record = nlohmann::ordered_json;

enum class Audience { kResult, kWorker };

constexpr const char* kOriginKey = "@origin";  // of a nested table, for a worker's messages

std::string spell_path(const Path& path, Audience audience) {
  return audience == Audience::kResult ? path.filename() : std::filesystem::current_path() / path;
}

Record json_of(const Datum& datum, Audience audience) {
  return std::visit(
      [&]<class T>(const T& value) -> Record {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nullptr;
        } else if constexpr (std::is_same_v<T, glm::dvec3>) {
          return {value.x, value.y, value.z};
        } else if constexpr (std::is_same_v<T, Path>) {
          return spell_path(value, audience);
        } else if constexpr (std::is_same_v<T, std::vector<Path>>) {
          Record names;
          for (const Path& path : value) names.push_back(spell_path(path, audience));
          return names;
        } else if constexpr (std::is_same_v<T, std::vector<glm::dvec3>>) {
          Record points;
          for (const glm::dvec3 point : value) points.push_back({point.x, point.y, point.z});
          return points;
        } else {
          return value;
        }
      },
      datum);
}

bool is_recorded(const Setting& setting) {
  if (!setting.applies || setting.recorded == Recorded::kNever) return false;
  return setting.recorded == Recorded::kAlways ||
         text_of(setting.value.read()) != setting.by_default;
}

Record write_table(const Table& table, Audience audience) {
  Record json = Record::object();
  for (const Setting& setting : table) {
    if (audience == Audience::kResult && !is_recorded(setting)) continue;
    if (setting.value.syntax != Syntax::kTables) {
      Record value = json_of(setting.value.read(), audience);
      if (!value.is_null()) json[setting.name] = std::move(value);
      continue;
    }
    for (const auto& [origin, keys] : setting.value.list_tables()) {
      Record& nested = json[setting.name].emplace_back(write_table(keys, audience));
      if (audience == Audience::kWorker) nested[kOriginKey] = origin;
    }
  }
  return json;
}

// Values are read back through their parsers, as if they had been typed.
void read_value(const Record& json, const Value& value) {
  const auto as_typed = [](const Record& items) {
    std::vector<std::string> texts;
    for (const Record& item : items)
      texts.push_back(item.is_string() ? item.get<std::string>() : to_text(item));
    return fmt::format("{}", fmt::join(texts, ","));
  };
  if (!is_repeatable(value.syntax)) return value.parse(as_typed(json));
  for (const Record& item : json) value.parse(as_typed(item));
}

void read_table(const Record& json, const Table& table, Audience audience) {
  for (const Setting& setting : table) {
    if (!json.contains(setting.name) || (audience == Audience::kResult && !setting.restored))
      continue;
    if (setting.value.syntax != Syntax::kTables) {
      read_value(json[setting.name], setting.value);
      continue;
    }
    for (const Record& nested : json[setting.name])
      read_table(nested, setting.value.add_table(nested.value(kOriginKey, "")), audience);
  }
}

}  // namespace

Record record_table(const Table& table) { return write_table(table, Audience::kResult); }

std::string record_settings(Settings settings) {
  return to_text(record_table(settings_table(settings)));
}

Settings restore_settings(const std::string& record) {
  return with_error_context("its settings", [&] {
    Settings settings;
    read_table(Record::parse(record), settings_table(settings), Audience::kResult);
    validate(settings);
    return settings;
  });
}

Record pack_table(const Table& table) { return write_table(table, Audience::kWorker); }

void unpack_table(const Record& packed, const Table& table) {
  read_table(packed, table, Audience::kWorker);
}

}  // namespace vbake
