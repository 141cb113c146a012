// glTF 2.0 in and out. The JSON stays behind this header.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/files.h"
#include "io/scene.h"

namespace vbake {

struct Asset {
  Scene scene;
  Bytes glb;  // the source with its buffers and images inside, otherwise as it was
};

// Reads a .gltf or .glb, and flattens its default scene in its default pose. The files that it
// refers to must lie under `root`, which is its own folder unless given. Throws BadInput.
Asset load_gltf(const Path& path, const std::optional<Path>& root = {});

// `width` floats (1 to 4) for each vertex of a scene.
struct VertexAttribute {
  std::string name;
  size_t width = 1;
  std::vector<float> values;
};

struct AttributeSet {
  std::vector<VertexAttribute> attributes;
  std::function<bool(const std::string&)> replaces;  // attributes so named are dropped first
  std::string extras_key;                            // asset.extras gets this member...
  std::string extras_json;                           // ...with this value
};

// The asset as a GLB with the attributes added. A mesh that is drawn more than once is repeated,
// sharing its geometry, so that each part has its own values.
Bytes add_attributes(const Asset& asset, const AttributeSet& added);

// A GLB with a node for each part of the scene, in world space.
Bytes encode_glb(const Scene& scene);

}  // namespace vbake
