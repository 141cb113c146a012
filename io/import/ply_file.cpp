#include "io/import/ply_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "io/bad_input.h"
#include "io/import/words.h"

namespace vbake {
namespace {

constexpr double kMaxPlyCount = UINT32_MAX;

PlyType parse_ply_type(std::string_view word) {
  struct Named {
    std::string_view name;
    std::string_view sized_name;
    PlyType type;
  };
  constexpr std::array<Named, 10> kTypes{{{"char", "int8", {1, false, true}},
                                          {"uchar", "uint8", {1}},
                                          {"short", "int16", {2, false, true}},
                                          {"ushort", "uint16", {2}},
                                          {"int", "int32", {4, false, true}},
                                          {"uint", "uint32", {4}},
                                          {"long", "int64", {8, false, true}},
                                          {"ulong", "uint64", {8}},
                                          {"float", "float32", {4, true}},
                                          {"double", "float64", {8, true}}}};
  for (const auto& [name, sized_name, type] : kTypes) {
    if (word == name || word == sized_name) return type;
  }
  reject("\"{}\" is not one of PLY's types", word.substr(0, 40));
}

uint32_t as_ply_count(double number) {
  if (!(number >= 0 && number <= kMaxPlyCount) || number != std::floor(number))
    reject("{} is not a count", number);
  return static_cast<uint32_t>(number);
}

// The numbers after the header, in any of the three formats.
class PlyBody {
 public:
  PlyBody(std::string_view body, const std::string& format)
      : bytes_(body),
        words_(body),
        is_text_(format == "ascii"),
        is_big_endian_(format == "binary_big_endian") {
    if (!is_text_ && !is_big_endian_ && format != "binary_little_endian")
      reject("its format \"{}\" is not one of PLY's", format.substr(0, 40));
  }

  double take(PlyType type) {
    if (is_text_ ? words_.peek().empty() : bytes_.size() < type.size) reject("it is truncated");
    if (is_text_) return require_number(words_.take());
    uint64_t bits = 0;
    for (size_t i = 0; i < type.size; ++i)
      bits = bits << 8 | static_cast<uint8_t>(bytes_[is_big_endian_ ? i : type.size - 1 - i]);
    bytes_.remove_prefix(type.size);
    if (type.is_float)
      return type.size == 8 ? std::bit_cast<double>(bits)
                            : std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (!type.is_signed) return static_cast<double>(bits);
    const size_t unused = 64 - 8 * type.size;
    return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
  }

  // Some tools write more on a line than their header declares.
  void end_record() {
    if (is_text_) words_.skip_line();
  }

 private:
  std::string_view bytes_;
  Words words_;
  bool is_text_;
  bool is_big_endian_;
};

void read_records(PlyBody& body, PlyElement& element) {
  size_t record = 0;
  try {
    for (; record < element.count && !element.properties.empty(); ++record) {
      for (PlyProperty& property : element.properties) {
        uint32_t left = 1;
        if (property.length_type.size > 0)
          left = property.lengths.emplace_back(as_ply_count(body.take(property.length_type)));
        for (; left > 0; --left) property.values.push_back(body.take(property.type));
      }
      body.end_record();
    }
  } catch (const BadInput& problem) {
    reject("{} at {} {} of {}", problem.what(), element.name, record, element.count);
  }
}

const PlyProperty* find_property(const PlyElement& element, const std::vector<std::string>& names,
                                 bool is_list) {
  for (const std::string& name : names) {
    const auto found = std::ranges::find(element.properties, name, &PlyProperty::name);
    if (found != element.properties.end() && (found->length_type.size > 0) == is_list)
      return &*found;
  }
  return nullptr;
}

}  // namespace

const PlyProperty* PlyElement::find_number(const std::vector<std::string>& names) const {
  return find_property(*this, names, false);
}

const PlyProperty* PlyElement::find_list(const std::vector<std::string>& names) const {
  return find_property(*this, names, true);
}

const PlyElement& PlyFile::element(std::string_view name) const {
  static const PlyElement none;
  const auto found = std::ranges::find(elements, name, &PlyElement::name);
  return found == elements.end() ? none : *found;
}

PlyFile parse_ply(std::string_view file) {
  if (to_lower(std::string(Words(file.substr(0, 64)).peek())) != "ply")
    reject("it is no PLY: it does not begin with \"ply\"");
  size_t end = file.find("end_header");
  // A comment may have those words too.
  while (end != std::string_view::npos &&
         file.find_last_not_of(" \t", end - 1) != file.find_last_of("\r\n", end))
    end = file.find("end_header", end + 1);
  end = file.find_first_of("\r\n", end);
  if (end == std::string_view::npos) reject("it is truncated: its header has no end");
  PlyFile ply;
  std::string format;
  for_each_statement(file.substr(0, end), Backslash::kIsText,
                     [&](std::string_view keyword, Words& words) {
                       if (keyword == "format") format = words.take();
                       if (keyword == "comment") ply.comments.push_back(words.rest());
                       if (keyword == "element") {
                         const std::string name(words.take());
                         ply.elements.push_back({name, as_ply_count(require_number(words.take()))});
                       }
                       if (keyword != "property") return;
                       if (ply.elements.empty()) reject("a property comes before any element");
                       PlyProperty& property = ply.elements.back().properties.emplace_back();
                       if (words.peek() == "list") {
                         words.take();
                         property.length_type = parse_ply_type(words.take());
                       }
                       property.type = parse_ply_type(words.take());
                       property.name = to_lower(words.rest());
                     });
  if (ply.element("face").count + ply.element("tristrips").count == 0)
    reject("it has no faces, and a cloud of points cannot be baked");
  end += file.substr(end).starts_with("\r\n") ? 2U : 1U;
  PlyBody body(file.substr(end), format);
  for (PlyElement& element : ply.elements) read_records(body, element);
  return ply;
}

}  // namespace vbake
