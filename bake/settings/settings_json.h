// Settings as JSON objects, whose keys are those of a config file.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "bake/settings/setting.h"
#include "bake/settings/settings.h"

namespace vbake {

// The rows that a result records. A file is recorded by its name alone.
nlohmann::ordered_json record_table(const Table& table);

// The text of a result's `settings` attribute.
std::string record_settings(Settings settings);

// Reads back the `restored` rows of that text, and leaves all others at their defaults. Throws
// BadInput.
Settings restore_settings(const std::string& record);

// Every row with nothing lost, for another process to unpack. Paths become absolute.
nlohmann::ordered_json pack_table(const Table& table);
void unpack_table(const nlohmann::ordered_json& packed, const Table& table);

}  // namespace vbake
