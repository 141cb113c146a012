// One row of a table of settings. The command line, config files, validation, the result's record,
// the cache key and the spec that a farm's workers read are all derived from such rows.
#pragma once

#include "bake/settings/value.h"

namespace vbake {

// The first pass whose cache key has the setting. The passes after it have the setting too.
enum class KeyedFrom {
  kNoPass,  // the setting changes no value in a result
  kScene,   // prepare_scene or prepare_cull works it into the scene, whose digest is in the keys
  kRefine,  // refine alone, which changes the scene of the other passes
  kSetup,
  kTrace,
  kConsolidate,
  kCull  // cull and collate alone
};

struct KeyPart {
  KeyedFrom from = KeyedFrom::kSetup;  // the default is safe, but reruns every pass
  std::string label{};                 // what --explain calls it, if not its flag
  std::optional<Datum> datum{};        // what is keyed, if not the setting's own value
};

// Whether a result lists the setting in its `settings` attribute. It never lists an unset one.
enum class Recorded { kAlways, kUnlessDefault, kNever };

struct Setting {
  std::string name;          // the flag without its dashes, the config key, and the key in a result
  Value value;               // the variable, its syntax and its range
  std::string by_default{};  // as a user would type it; empty for a setting that starts unset
  std::string help{};        // {} stands for the default
  KeyPart key{};
  Recorded recorded = Recorded::kAlways;
  bool restored = false;    // render and export read it back from a result, to rebuild the scene
  bool applies = true;      // if false, it is neither checked, keyed nor recorded
  std::string implies{};    // a switch that giving this setting turns on, unless that is given too
  std::string overrules{};  // a config key that is ignored when this setting's flag is given
};

const Setting* find_setting(const Table& table, std::string_view name);

Table join_tables(const std::vector<Table>& tables);

void apply_defaults(const Table& table);

// Throws BadInput for a value out of range, naming it by `prefix` and its name.
void check_ranges(const Table& table, Text prefix);

// The line for --help, with the default filled in.
std::string help_of(const Setting& setting);

// As a user would type it, with commas between the items of a list.
std::string text_of(const Datum& datum);

}  // namespace vbake
