// The kinds of value that a setting can have. Each ties a variable to its syntax and its range.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <variant>

#include "bake/settings/parse.h"
#include "io/files.h"

namespace vbake {

using Text = const std::string&;

// How a value is written on the command line and in a config file.
enum class Syntax {
  kValue,
  kList,        // items between commas; a repeated flag adds more
  kValues,      // one item for each repeat of the flag
  kPoints,      // one X,Y,Z for each repeat of the flag
  kPath,        // in a config file, relative to that file
  kPaths,       // one path for each repeat of the flag
  kValueOrSky,  // a path if it names a sky picture, and else a value
  kSwitch,      // parsed from "true", or from "false" for --no-NAME
  kOperand,     // a path that stands without a flag
  kTables       // [[name]] tables, which only a config file can hold
};

inline bool is_repeatable(Syntax syntax) {
  return syntax == Syntax::kValues || syntax == Syntax::kPoints || syntax == Syntax::kPaths;
}

// A copy of a variable's content. std::monostate stands for one that is unset or empty.
using Datum = std::variant<std::monostate, bool, uint32_t, double, glm::dvec3, std::string, Path,
                           std::vector<uint32_t>, std::vector<std::string>, std::vector<Path>,
                           std::vector<glm::dvec3>>;

struct Setting;
using Table = std::vector<Setting>;

// One [[name]] table of a config file.
struct NestedTable {
  std::string origin;  // such as car.toml:12
  Table keys;
};

// The functions refer to a variable, which must outlive them.
struct Value {
  Syntax syntax = Syntax::kValue;
  std::string placeholder{};               // for --help
  std::function<void(Text text)> parse{};  // sets the variable; throws BadInput
  std::function<Datum()> read{};
  std::function<void(Text label)> check{};  // throws BadInput if the variable is out of range

  // A value of Syntax::kTables has these in place of `parse` and `read`.
  std::function<Table(Text origin)> add_table{};
  std::function<std::vector<NestedTable>()> list_tables{};
};

// Refers to a T or to an optional T.
template <class T>
class Variable {
 public:
  Variable(T& plain) : plain_(&plain) {}
  Variable(std::optional<T>& optional) : optional_(&optional) {}

  std::optional<T> get() const { return plain_ != nullptr ? *plain_ : *optional_; }
  void set(const T& value) const { (plain_ != nullptr ? *plain_ : optional_->emplace()) = value; }

 private:
  T* plain_ = nullptr;
  std::optional<T>* optional_ = nullptr;
};

// Both ends are allowed.
struct Interval {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

inline constexpr double kMaxRadiance = 1e12;  // results are float32, and the trace squares them

Value switch_value(Variable<bool> variable);
Value count_value(Variable<uint32_t> variable, Interval range = {});
Value number_value(Variable<double> variable, std::string placeholder, Interval range = {});
Value distance_value(Variable<double> variable);  // above 0
Value vector_value(Variable<glm::dvec3> variable);
Value direction_value(Variable<glm::dvec3> variable);  // finite and not zero
Value color_value(Variable<glm::dvec3> variable, double brightest);
Value resolution_value(Variable<Resolution> variable);
Value path_value(Variable<Path> variable, std::string placeholder);
Value text_value(std::string& variable, std::string placeholder);
Value texts_value(std::vector<std::string>& variable, std::string placeholder);
Value counts_value(std::vector<uint32_t>& variable, Interval range);
Value points_value(std::vector<glm::dvec3>& variable, size_t most);

// One of `names`, which must outlive the value.
Value choice_value(std::span<const std::string_view> names,
                   std::function<std::optional<size_t>()> get, std::function<void(size_t)> set);

// `names` are in the order of the enum's members.
template <class Enum>
Value choice_value(Variable<Enum> variable, std::span<const std::string_view> names) {
  const auto get = [=]() -> std::optional<size_t> {
    if (const std::optional<Enum> choice = variable.get()) return static_cast<size_t>(*choice);
    return {};
  };
  return choice_value(names, get, [=](size_t index) { variable.set(static_cast<Enum>(index)); });
}

// These throw BadInput, naming the value by `label`.
void require_range(std::string_view label, double value, Interval range);
void require_direction(std::string_view label, glm::dvec3 direction);
void require_resolution(std::string_view label, Resolution size);

}  // namespace vbake
