#pragma once

#include "io/asset.h"
#include "io/gltf/document.h"

namespace vbake::gltf {

bool is_known_extension(const Json& name);
void require_supported_extensions(const Document& document);

// The document's resources must have been embedded. The document is unchanged on return.
Scene flatten(Document& document, const AssetState& state);

}  // namespace vbake::gltf
