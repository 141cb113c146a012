#pragma once

#include "io/gltf/document.h"

namespace vbake::gltf {

// Moves every buffer and image that the document refers to into its binary buffer. URIs are
// relative to `folder` and must stay under `root`. An image that cannot be read keeps its URI and
// gets a note. Afterwards, any buffer but the first is a placeholder for meshopt's output.
void embed_resources(Document& document, const Path& folder, const Path& root,
                     std::vector<std::string>& notes);

}  // namespace vbake::gltf
