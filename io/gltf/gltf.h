// glTF 2.0 output. The JSON library stays behind this header.
#pragma once

#include <functional>

#include "io/asset.h"

namespace vbake {

// The 16-bit encodings are normalised: 0 to 1 unsigned, and -1 to 1 signed.
enum class Encoding { kFloat, kUnsigned16, kSigned16 };

// `width` floats (1 to 4) for each vertex of a scene.
struct VertexAttribute {
  std::string name;
  size_t width = 1;
  std::vector<float> values;
  Encoding encoding = Encoding::kFloat;
};

struct AttributeSet {
  std::vector<VertexAttribute> attributes;
  std::string description;  // a JSON object, for asset.extras
};

// The asset as a GLB with the attributes added. A mesh that is drawn more than once is repeated,
// sharing its geometry, so that each part has its own values. A part with new vertices gets
// geometry of its own. load_asset removes the added attributes again.
Bytes add_attributes(const Asset& asset, const AttributeSet& added);

// A GLB with a node for each part of the scene, in world space. Materials keep their base colour
// factor and their transmission.
Bytes encode_glb(const Scene& scene);

struct Stripped {
  Bytes glb;
  size_t removed = 0;  // how many of the scene's triangles were removed
  std::vector<std::string> notes;
};

// The asset without the triangles for which `keep` is zero. A triangle that several parts share
// stays if any of them keeps it. Throws BadInput if nothing would be left.
Stripped strip_triangles(const Asset& asset, std::span<const uint8_t> keep);

// Converts a GLB to .gltf text, with its buffer as a data URI.
Bytes glb_to_text(const Bytes& glb);

}  // namespace vbake
