#pragma once

#include "io/gltf/document.h"

namespace vbake::gltf {

// The member of extras that says what a bake has added to a primitive or replaced in a material.
inline constexpr const char* kBakedKey = "vbake";

// An attribute that a bake replaced is kept under its name with this prefix.
inline constexpr const char* kKeptPrefix = "_SOURCE_";

// Renames an attribute, in the Draco extension too. Does nothing if there is no such attribute.
void rename_attribute(Json& primitive, const std::string& from, const std::string& to);

// Takes out what add_attributes put in, so that baked colours are not taken for albedo.
void remove_earlier_bake(Document& document);

}  // namespace vbake::gltf
