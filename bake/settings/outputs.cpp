#include "bake/settings/outputs.h"

#include <algorithm>

#include "io/names.h"

namespace vbake {
namespace {

template <class Predicate>
std::vector<std::string> list_askable_outputs(Predicate keep) {
  std::vector<std::string> names;
  for (const Output& output : output_table()) {
    if (output.comes_with.empty() && keep(output)) names.push_back(output.name);
  }
  return names;
}

bool is_wanted(const Output& output, const Settings& settings) {
  return settings.wants(output.comes_with.empty() ? output.name : output.comes_with);
}

uint32_t bands_of(const Output& output, const Settings& settings) {
  return output.needs.all_bands ? settings.bands : output.needs.bands;
}

}  // namespace

std::vector<size_t> Output::shape(size_t coefficients) const {
  std::vector<size_t> sizes;
  if (is_sh()) sizes.push_back(coefficients);
  if (form != Form::kScalar && form != Form::kScalarSh) sizes.push_back(3);
  return sizes;
}

const Output* find_output(std::string_view dataset) {
  for (const Output& output : output_table()) {
    if (output.prefix.empty() ? dataset == output.name : dataset.starts_with(output.prefix))
      return &output;
  }
  return nullptr;
}

const Output& output_of(std::string_view dataset) {
  const Output* output = find_output(dataset);
  if (output == nullptr) reject("there is no output {}", dataset);
  return *output;
}

std::string parse_output(std::string_view name) {
  const std::vector<std::string> names = list_askable_outputs([](const Output&) { return true; });
  return names[index_of_name(name, std::vector<std::string_view>(names.begin(), names.end()))];
}

std::vector<std::string> default_outputs() {
  return list_askable_outputs([](const Output& output) { return output.by_default; });
}

std::vector<std::string> sort_outputs(const std::set<std::string>& names) {
  return list_askable_outputs([&](const Output& output) { return names.contains(output.name); });
}

std::vector<std::string> traced_outputs(const Settings& settings) {
  return list_askable_outputs(
      [&](const Output& output) { return output.fill != nullptr && settings.wants(output.name); });
}

TraceNeeds trace_needs(const Settings& settings) {
  TraceNeeds all;
  for (const Output& output : output_table()) {
    if (!is_wanted(output, settings)) continue;
    all.bands = std::max(all.bands, bands_of(output, settings));
    for (const auto need : {&TraceNeeds::all_bands, &TraceNeeds::bounces, &TraceNeeds::lights,
                            &TraceNeeds::directional, &TraceNeeds::each_bounce})
      all.*need = all.*need || output.needs.*need;
  }
  return all;
}

uint32_t traced_bounces(const Settings& settings) {
  return trace_needs(settings).bounces ? settings.bounces : 0;
}

std::vector<Dataset> list_datasets(const Settings& settings,
                                   const std::vector<std::string>& groups) {
  std::vector<Dataset> datasets;
  for (const Output& output : output_table()) {
    if (!is_wanted(output, settings)) continue;
    const size_t bands = bands_of(output, settings);
    const std::vector<size_t> shape = output.shape(bands * bands);
    if (output.list_suffixes == nullptr) {
      datasets.push_back({output.name, &output, 0, shape});
      continue;
    }
    uint32_t member = 0;
    for (const std::string& suffix : output.list_suffixes(settings, groups))
      datasets.push_back({output.prefix + suffix, &output, member++, shape});
  }
  return datasets;
}

std::string name_of_group(const std::string& group) {
  return kIlluminationLights + (group.empty() ? "" : "_" + group);
}

std::string name_of_bounce(uint32_t bounce) {
  const std::vector<Output>& table = output_table();
  return std::ranges::find(table, kIlluminationBounces, &Output::name)->prefix +
         std::to_string(bounce);
}

}  // namespace vbake
