#include "bake/settings/settings.h"

#include "bake/settings/settings_table.h"
#include "io/bad_input.h"
#include "io/view_list.h"

#include <algorithm>
#include <bit>

namespace vbake {

uint32_t VertexBudget::for_asset_of(size_t vertices) const {
  constexpr double kMost = 1 << 28;  // so that every side of a triangle has a 32-bit number
  const double count = is_percentage ? amount * static_cast<double>(vertices) / 100 : amount;
  return static_cast<uint32_t>(std::min(count, kMost));
}

Settings::Settings() { apply_defaults(settings_table(*this)); }

void set_setting(Settings& settings, Text name, Text text) {
  const Table table = settings_table(settings);
  const Setting* setting = find_setting(table, name);
  if (setting == nullptr || !setting->value.parse) reject("there is no setting {}", name);
  setting->value.parse(text);
  settings.given.insert(name);
  if (!setting->implies.empty() && !settings.given.contains(setting->implies))
    find_setting(table, setting->implies)->value.parse("true");
}

void validate(Settings settings) {
  require_companions(settings);
  check_ranges(settings_table(settings), "--");
}

void require_companions(const Settings& settings) {
  if (settings.given.contains("sun-color") && !settings.sun)
    reject("--sun-color needs --sun, the direction towards it");
}

void choose_samples(Settings& settings, size_t vertices) {
  constexpr size_t kSmallBudget = size_t{1} << 20;  // about a second of one core
  constexpr size_t kMostSamples = 4096;
  if (settings.samples) return;
  settings.samples = static_cast<uint32_t>(std::clamp<size_t>(
      std::bit_floor(kSmallBudget / std::max<size_t>(vertices, 1)), kUsualSamples, kMostSamples));
}

void load_sky_picture(Settings& settings) {
  if (auto& file = settings.sky_picture)
    file->content = std::make_shared<HdrImage>(load_hdr_image(file->path));
}

void load_views(Settings& settings) {
  if (auto& file = settings.views)
    file->content = std::make_shared<std::vector<Camera>>(load_view_list(file->path));
}

}  // namespace vbake
