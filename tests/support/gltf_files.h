// Small glTF documents for tests to alter.
#pragma once

#include "io/gltf/document.h"
#include "io/gltf/gltf.h"

namespace vbake::test {

using gltf::Document;
using gltf::Json;

// The unit square from the origin in the XZ plane, facing +Y, as node 0, mesh 0 and
// accessors 0 (indices), 1 (positions) and 2 (normals).
Document make_square_document();

Json& first_primitive(Document& document);

size_t add_floats(Document& document, const std::vector<float>& values, size_t width);

// An accessor over `values`, with `members` added to it.
template <class T>
size_t add_accessor(Document& document, const std::vector<T>& values, Json members) {
  members["bufferView"] = document.add_view(std::as_bytes(std::span(values)));
  document.json["accessors"].push_back(members);
  return document.json["accessors"].size() - 1;
}

void declare_extension(Document& document, const char* name, bool required = false);

Asset load(const Document& document);

// An attribute of the first primitive of a node's mesh.
std::vector<float> read_attribute(const Document& document, size_t node, const char* name,
                                  size_t width);

}  // namespace vbake::test
