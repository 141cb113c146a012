#include "io/gltf/occlusion_ramp.h"

#include "io/gltf/embed.h"
#include "io/gltf/gltf.h"
#include "io/gltf/materials.h"
#include "io/gltf/primitive.h"
#include "io/gltf/unbake.h"

namespace vbake {
namespace gltf {
namespace {

constexpr const char* kOcclusionKey = "occlusionTexture";
constexpr const char* kRampName = "vbake occlusion ramp";
constexpr int kRampWidth = 256;
constexpr int kRampHeight = 4;  // one block of a compressed texture

// An export that is baked again still has the ramp.
size_t find_or_add_ramp(Document& document) {
  Json& json = document.json;
  const Json& textures = array_member(json, "textures");
  for (size_t t = 0; t < textures.size(); ++t) {
    if (textures[t].value("name", Json()) == kRampName) return t;
  }
  Picture ramp{kRampWidth, kRampHeight, 3, Bytes(size_t{3} * kRampWidth * kRampHeight)};
  for (size_t i = 0; i < ramp.bytes.size(); ++i)
    ramp.bytes[i] = static_cast<uint8_t>(i / 3 % kRampWidth);
  const size_t image = push(json["images"], {{"name", kRampName}});
  set_image_bytes(document, image, encode_png(ramp));
  const size_t sampler = push(json["samplers"], {{"magFilter", kLinearFilter},
                                                 {"minFilter", kLinearFilter},
                                                 {"wrapS", kClampToEdge},
                                                 {"wrapT", kClampToEdge}});
  return push(json["textures"], {{"name", kRampName}, {"source", image}, {"sampler", sampler}});
}

// A texture is a member whose key ends in "Texture", in the material or in any of its extensions.
void add_texture_sets(const Json& owner, MaterialSurvey& survey) {
  for (const auto& [key, value] : owner.items()) {
    if (!value.is_object() || key == "extras") continue;
    if (key.ends_with("Texture"))
      (key == kOcclusionKey ? survey.occlusion_sets : survey.other_sets).insert(uv_set_of(value));
    add_texture_sets(value, survey);
  }
}

}  // namespace

std::vector<Json*> add_occlusion_ramp(Document& document, const std::set<Json*>& baked,
                                      size_t uv_set) {
  Json& json = document.json;
  std::optional<size_t> default_material;
  std::set<size_t> materials;
  for (Json* primitive : baked) {
    if (!primitive->contains("material")) {
      if (!default_material) default_material = push(json["materials"], Json::object());
      (*primitive)["material"] = *default_material;
    }
    materials.merge(list_materials(*primitive));
  }
  const size_t ramp = find_or_add_ramp(document);
  for (const size_t index : materials) {
    Json& material = json["materials"].at(index);
    extras_of(material)[kBakedKey] = {{kOcclusionKey, material.value(kOcclusionKey, Json())}};
    material[kOcclusionKey] = {{"index", ramp}, {"texCoord", uv_set}};
  }
  std::vector<Json*> others = list_primitives(json);
  std::erase_if(others, [&](Json* primitive) {
    return baked.contains(primitive) ||
           std::ranges::none_of(list_materials(*primitive),
                                [&](size_t index) { return materials.contains(index); });
  });
  return others;
}

void remove_occlusion_ramp(Json& json) {
  const Json::json_pointer kept = Json::json_pointer("/extras") / kBakedKey / kOcclusionKey;
  for (size_t m = 0; m < array_member(json, "materials").size(); ++m) {
    Json& material = json["materials"][m];
    if (!material.contains(kept)) continue;
    material[kOcclusionKey] = material[kept];
    material["extras"].erase(kBakedKey);
    erase_if_empty(material, kOcclusionKey);
    erase_if_empty(material, "extras");
  }
}

}  // namespace gltf

float ramp_coordinate(float occlusion) {
  return (0.5F + (gltf::kRampWidth - 1) * std::clamp(occlusion, 0.0F, 1.0F)) / gltf::kRampWidth;
}

MaterialSurvey survey_materials(const Asset& asset) {
  return with_error_context("the source glTF", [&] {
    const gltf::Document document = gltf::parse_document(asset.glb);
    MaterialSurvey survey;
    for (const gltf::Json& material : gltf::array_member(document.json, "materials")) {
      gltf::add_texture_sets(material, survey);
      if (material.contains(gltf::kOcclusionKey))
        survey.with_occlusion.push_back(gltf::name_of(material));
      if (gltf::find_extension(material, gltf::kUnlit) != nullptr)
        survey.unlit.push_back(gltf::name_of(material));
    }
    return survey;
  });
}

}  // namespace vbake
