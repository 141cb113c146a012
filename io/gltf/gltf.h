// glTF 2.0 output. The JSON library stays behind this header.
#pragma once

#include <set>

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

std::string name_of_uv_set(size_t set);

struct AttributeSet {
  std::vector<VertexAttribute> attributes;
  std::string description;  // a JSON object, for asset.extras

  // Where a part lacks the UV sets below an added one, they are zeros or else share that one's
  // data.
  bool pads_with_zeros = true;

  // If given, the UV set whose u is the ramp_coordinate of the occlusion. The parts' materials then
  // get that ramp as their occlusionTexture.
  std::optional<size_t> occlusion_set{};
};

// The u at which the ramp has this value, whatever v is.
float ramp_coordinate(float occlusion);

struct MaterialSurvey {
  std::vector<std::string> with_occlusion;  // the materials that have an occlusionTexture
  std::vector<std::string> unlit;
  std::set<size_t> occlusion_sets;  // the UV sets that those textures use
  std::set<size_t> other_sets;      // and those that any other textures use
};

MaterialSurvey survey_materials(const Asset& asset);

// Throws BadInput if glTF's nodes cannot hold the asset's pose.
void require_storable_pose(const Asset& asset);

// What becomes of the source besides its new attributes. Draco is always decoded: some importers
// drop the attributes that lie outside its stream.
struct SourceChanges {
  bool posed = false;  // the asset's state becomes its default
  bool decodes_meshopt = false;
  bool dequantizes = false;
  bool encodes_meshopt = false;
};

// The asset as a GLB with the attributes added. A mesh that is drawn more than once is repeated,
// sharing its geometry, so that each part has its own values. A part with new vertices gets
// geometry of its own. load_asset removes the added attributes again.
Bytes add_attributes(const Asset& asset, const AttributeSet& added,
                     const SourceChanges& changes = {});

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
