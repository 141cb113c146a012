#pragma once

#include "bake/compare/compare.h"

namespace vbake {

// One HTML page that needs no other file. `lights` has the sky that it relights with; without a
// picture, that is a made-up daylight. Throws BadInput.
std::string make_report(const Baseline& bake, const std::optional<Baseline>& against,
                        const Settings& lights);

// A file of this folder that is no C++.
std::string_view report_file(std::string_view name);

}  // namespace vbake
