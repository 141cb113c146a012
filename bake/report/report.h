#pragma once

#include "bake/compare/compare.h"

namespace vbake {

// Returns a self-contained HTML page. `lights` may have a further sky for live relighting. Throws
// BadInput.
std::string make_report(const Baseline& bake, const std::optional<Baseline>& against,
                        const Settings& lights);

// The embedded text of one of this folder's .html or .mjs files.
std::string_view report_file(std::string_view name);

}  // namespace vbake
