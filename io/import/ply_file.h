// A PLY's header and numbers, without what they mean.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vbake {

struct PlyType {
  size_t size = 0;  // in bytes
  bool is_float = false;
  bool is_signed = false;
};

struct PlyProperty {
  std::string name;
  PlyType type;
  PlyType length_type{};  // of size 0, unless the property is a list
  std::vector<double> values{};
  std::vector<uint32_t> lengths{};  // of each record's list
};

struct PlyElement {
  std::string name;
  size_t count = 0;
  std::vector<PlyProperty> properties{};

  // The first of `names` that the element has as a number, or as a list; null if there is none.
  const PlyProperty* find_number(const std::vector<std::string>& names) const;
  const PlyProperty* find_list(const std::vector<std::string>& names) const;
};

struct PlyFile {
  std::vector<std::string> comments;
  std::vector<PlyElement> elements;

  // An element that the file lacks has no records.
  const PlyElement& element(std::string_view name) const;
};

// Throws BadInput for a file that is damaged or has less data than its header declares.
PlyFile parse_ply(std::string_view file);

}  // namespace vbake
