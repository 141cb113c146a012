// The table of settings, in sections so that a subcommand can offer just those that it uses.
// The rows refer to the members of `s`, which must outlive them.
#pragma once

#include "bake/settings/setting.h"
#include "bake/settings/settings.h"

namespace vbake {

Table asset_settings(Settings& s);  // which state of the asset is loaded
Table bake_settings(Settings& s);
Table rule_settings(Settings& s);
Table sky_settings(Settings& s);
Table light_settings(Settings& s);
Table cull_settings(Settings& s);

// All sections.
Table settings_table(Settings& s);

}  // namespace vbake
