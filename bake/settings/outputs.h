// The table of outputs. --outputs, what is traced, the result, exports, pictures, the report and
// `diff` are all derived from its rows.
#pragma once

#include "bake/settings/settings.h"
#include "kernels/transport/world.h"

namespace vbake {

// The outputs that other code treats specially. A new output needs no such name.
inline constexpr const char* kAo = "ao";
inline constexpr const char* kOcclusionSh = "occlusion_sh";
inline constexpr const char* kTransferSh = "transfer_sh";
inline constexpr const char* kIllumination = "illumination";
inline constexpr const char* kIlluminationLights = "illumination_lights";
inline constexpr const char* kIlluminationBounces = "illumination_bounces";
inline constexpr const char* kVisibility = "visibility";

// The sun's own group, where other lights are in no group. No rule can give this name, and the
// group's dataset is no output: a result keeps it apart.
inline constexpr const char* kSunGroup = "(sun)";

// The values that an output has at a vertex. An export turns directions and SH into a part's space.
enum class Form { kScalar, kColor, kDirection, kScalarSh, kColorSh };

// What the trace and the bounces must compute for an output.
struct TraceNeeds {
  uint32_t bands = 1;      // of the SH transfer, at the least
  bool all_bands = false;  // as many as --bands asks for
  bool bounces = false;
  bool lights = false;       // the sun, lamps, emitters and a sky picture
  bool directional = false;  // the row's directional columns
  bool each_bounce = false;  // a column for the light of each bounce
};

// What the columns of a finished row mean. The same for every site of a bake.
struct RowContext {
  kernel::RowLayout layout{};
  uint32_t first_bounce_column = 0;  // if an output needs each_bounce
  kernel::Vec3 sky{};                // the radiance of a sky with no picture
};

// The variances of the means in a site's row.
struct SiteVariance {
  float open = 0;        // of ao
  float white = 0;       // of the light of a white sky
  float transfer = 0;    // of that light's higher SH coefficients, times 4 pi
  float sky = 0;         // of the light of a sky picture
  float directions = 0;  // the least of any higher SH coefficient, times 4 pi
  float groups = 0;      // of the light of suns, lamps and emitters
};

// All that an output's values at one vertex are computed from.
struct VertexLight {
  const RowContext& context;
  const kernel::Vec4* row;       // of the vertex's site; see kernel::RowLayout
  const SiteVariance& variance;  // of that row
  glm::vec3 normal;
  uint32_t member;  // which of the output's datasets is being filled, if it has several
};

struct Output {
  std::string name;  // for --outputs, and of its dataset under /vertex
  Form form = Form::kScalar;
  bool by_default = false;
  // Light has any range, and `relight` drops it. All else must lie from -1 to 1, and from 0 unless
  // it is a direction or SH: the report and --quantize rely on that.
  bool is_light = false;
  TraceNeeds needs{};

  // Writes the vertex's values. Null for an output that the cull pass computes instead.
  void (*fill)(const VertexLight& vertex, std::span<float> values) = nullptr;
  // The variance over seeds of the noisiest of those values.
  float (*variance)(const VertexLight& vertex, const SiteVariance& site) = nullptr;
  // The share of a vertex's noise that all of its part has in common.
  float shared_noise = 0;

  // The three values whose means `diff` tests, and keeps in a digest file. A scalar ignores this.
  std::array<size_t, 3> features{0, 1, 2};

  // An output with several datasets names each by this prefix and a suffix from `list_suffixes`.
  std::string prefix{};
  std::vector<std::string> (*list_suffixes)(const Settings& settings,
                                            const std::vector<std::string>& groups) = nullptr;
  std::string comes_with{};  // the output that brings this one along, if it cannot be asked for

  bool is_sh() const { return form == Form::kScalarSh || form == Form::kColorSh; }
  bool is_directional() const { return is_sh() || form == Form::kDirection; }

  std::array<size_t, 3> feature_columns() const {
    return form == Form::kScalar ? std::array<size_t, 3>{} : features;
  }

  // The shape of one vertex's values. Only SH depend on `coefficients`.
  std::vector<size_t> shape(size_t coefficients) const;
};

const std::vector<Output>& output_table();

// The row that describes a dataset of a result, or null if vbake writes no such dataset.
const Output* find_output(std::string_view dataset);

// As find_output, for a dataset that vbake has baked or read.
const Output& output_of(std::string_view dataset);

// Returns the name if --outputs takes it. Throws BadInput, listing those that it takes.
std::string parse_output(std::string_view name);

// These list names that --outputs takes, in the order of the table.
std::vector<std::string> default_outputs();
std::vector<std::string> sort_outputs(const std::set<std::string>& names);
std::vector<std::string> traced_outputs(const Settings& settings);

// What all of the outputs that are asked for need together. Its `bands` is --bands if any needs
// all.
TraceNeeds trace_needs(const Settings& settings);

// --bounces, or 0 if no output needs them.
uint32_t traced_bounces(const Settings& settings);

// One array under /vertex.
struct Dataset {
  std::string name;
  const Output* output = nullptr;
  uint32_t member = 0;
  std::vector<size_t> shape;  // of one vertex's values
};

// `groups` are the names of the scene's groups of lights.
std::vector<Dataset> list_datasets(const Settings& settings,
                                   const std::vector<std::string>& groups);

std::string name_of_bounce(uint32_t bounce);

// The dataset of a named group of lights, or that of all lights for "".
std::string name_of_group(const std::string& group);

}  // namespace vbake
