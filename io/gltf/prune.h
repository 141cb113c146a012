#pragma once

#include "io/gltf/document.h"

namespace vbake::gltf {

// Removes the accessors, buffer views and bytes that nothing uses. It does nothing to a document
// with an unknown extension, which might refer to any of them.
void prune_unused_data(Document& document);

// Removes the bytes that no buffer view covers.
void repack_binary(Document& document);

// Erases the elements of a top-level array that no reference names, and renumbers `references`.
void keep_referenced(Json& json, const char* array, const std::vector<Json*>& references);

}  // namespace vbake::gltf
