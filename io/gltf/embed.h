#pragma once

#include "io/asset_folder.h"
#include "io/gltf/document.h"

namespace vbake::gltf {

// As read_file, but refuses a file that is too large for a GLB before reading it.
Bytes read_embeddable_file(const Path& path);

// Moves every buffer and image that the document refers to into its binary buffer. An image that
// cannot be read keeps its URI and gets a note. Afterwards, any buffer but the first is a
// placeholder for meshopt's output.
void embed_resources(Document& document, const AssetFolder& folder,
                     std::vector<std::string>& notes);

// Checks that buffer views are in range, in a document whose resources should already be embedded.
void check_buffer_views(Document& document);

// Embeds an image, as a PNG if glTF does not know its format. Throws BadInput if it is no image.
void set_image_bytes(Document& document, size_t index, Bytes bytes);

std::string uri_of_file(const std::string& name);

}  // namespace vbake::gltf
