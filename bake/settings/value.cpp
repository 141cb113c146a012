#include "bake/settings/value.h"

#include <fmt/format.h>

#include <glm/geometric.hpp>

#include "bake/settings/setting.h"
#include "io/bad_input.h"
#include "kernels/raster/occlusion.h"

namespace vbake {
namespace {

template <class T>
Datum datum_of(const T& value) {
  return value;
}

Datum datum_of(Resolution size) { return fmt::format("{}x{}", size.width, size.height); }

// `check` is called with the label and the variable's content, unless the variable is unset.
template <class T, class Parse, class Check>
Value make_value(Variable<T> variable, std::string placeholder, Parse parse, Check check) {
  Value value;
  value.placeholder = std::move(placeholder);
  value.parse = [=](Text text) { variable.set(parse(text)); };
  value.read = [=] {
    const std::optional<T> content = variable.get();
    return content ? datum_of(*content) : Datum();
  };
  value.check = [=](Text label) {
    if (const std::optional<T> content = variable.get()) check(label, *content);
  };
  return value;
}

constexpr auto kAnyValue = [](Text /*label*/, const auto& /*content*/) {};

auto in_range(Interval range) {
  return [=](Text label, double value) { require_range(label, value, range); };
}

template <class List>
std::function<Datum()> read_unless_empty(const List& variable) {
  return [&variable] { return variable.empty() ? Datum() : Datum(variable); };
}

}  // namespace

Value switch_value(Variable<bool> variable) {
  Value value = make_value(
      variable, "", [](Text text) { return text == "true"; }, kAnyValue);
  value.syntax = Syntax::kSwitch;
  return value;
}

Value count_value(Variable<uint32_t> variable, Interval range) {
  return make_value(variable, "N", parse_count, in_range(range));
}

Value number_value(Variable<double> variable, std::string placeholder, Interval range) {
  return make_value(variable, std::move(placeholder), parse_number, in_range(range));
}

Value distance_value(Variable<double> variable) {
  return make_value(variable, "D", parse_number, [](Text label, double distance) {
    if (!(distance > 0)) reject("{} must be above 0, not {}", label, distance);
  });
}

Value vector_value(Variable<glm::dvec3> variable) {
  return make_value(variable, "X,Y,Z", parse_vector, kAnyValue);
}

Value direction_value(Variable<glm::dvec3> variable) {
  return make_value(variable, "X,Y,Z", parse_vector, require_direction);
}

Value color_value(Variable<glm::dvec3> variable, double brightest) {
  return make_value(variable, "V|R,G,B", parse_color, [=](Text label, glm::dvec3 color) {
    for (int channel = 0; channel < 3; ++channel)
      require_range(label, color[channel], {0, brightest});
  });
}

Value resolution_value(Variable<Resolution> variable) {
  return make_value(variable, "WxH", parse_resolution, require_resolution);
}

Value path_value(Variable<Path> variable, std::string placeholder) {
  Value value = make_value(
      variable, std::move(placeholder), [](Text text) { return Path(text); }, kAnyValue);
  value.syntax = Syntax::kPath;
  return value;
}

Value text_value(std::string& variable, std::string placeholder) {
  return {.placeholder = std::move(placeholder),
          .parse = [&variable](Text text) { variable = text; },
          .read = read_unless_empty(variable)};
}

Value texts_value(std::vector<std::string>& variable, std::string placeholder) {
  return {.syntax = Syntax::kValues,
          .placeholder = std::move(placeholder),
          .parse = [&variable](Text text) { variable.push_back(text); },
          .read = read_unless_empty(variable)};
}

Value counts_value(std::vector<uint32_t>& variable, Interval range) {
  return {.syntax = Syntax::kValues,
          .placeholder = "N",
          .parse = [&variable](Text text) { variable.push_back(parse_count(text)); },
          .read = read_unless_empty(variable),
          .check =
              [&variable, range](Text label) {
                for (const uint32_t count : variable) require_range(label, count, range);
              }};
}

Value points_value(std::vector<glm::dvec3>& variable, size_t most) {
  return {.syntax = Syntax::kPoints,
          .placeholder = "X,Y,Z",
          .parse = [&variable](Text text) { variable.push_back(parse_vector(text)); },
          .read = read_unless_empty(variable),
          .check =
              [&variable, most](Text label) {
                if (variable.size() > most) reject("{} may be given {} times at most", label, most);
                for (const glm::dvec3 point : variable) {
                  if (!std::isfinite(glm::length(point))) reject("{} must be finite", label);
                }
              }};
}

Value choice_value(std::span<const std::string_view> names,
                   std::function<std::optional<size_t>()> get, std::function<void(size_t)> set) {
  return {.placeholder = fmt::format("{}", fmt::join(names, "|")),
          .parse = [names, set = std::move(set)](Text text) { set(parse_choice(text, names)); },
          .read =
              [names, get = std::move(get)] {
                const std::optional<size_t> index = get();
                return index ? Datum(std::string(names[*index])) : Datum();
              }};
}

void require_range(std::string_view label, double value, Interval range) {
  if (!(value >= range.low && value <= range.high))
    reject("{} must be from {} to {}, not {}", label, range.low, range.high, value);
}

void require_direction(std::string_view label, glm::dvec3 direction) {
  if (!std::isnormal(glm::length(direction)))
    reject("{} must be a direction: finite and not zero", label);
}

void require_resolution(std::string_view label, Resolution size) {
  if (std::min(size.width, size.height) < 1 ||
      std::max(size.width, size.height) > raster::kMaxResolution)
    reject("each side of {} must be from 1 to {}, unlike {}x{}", label, raster::kMaxResolution,
           size.width, size.height);
}

}  // namespace vbake
