#include "io/gltf/materials.h"

#include <cmath>
#include <glm/common.hpp>

namespace vbake::gltf {
namespace {

constexpr const char* kVariants = "KHR_materials_variants";
constexpr double kMaxEmission = 1e12;

Wrap read_wrap(const Json& sampler, const char* key) {
  const size_t mode = size_member(sampler, key, 0);
  if (mode == 33071) return Wrap::kClamp;
  return mode == 33648 ? Wrap::kMirror : Wrap::kRepeat;
}

UvSource read_uv_source(const Json& use) {
  const Json& change = extension_or_empty(use, "KHR_texture_transform");
  const auto offset = numbers_or(change, "offset", {0, 0});
  const auto scale = numbers_or(change, "scale", {1, 1});
  const double cosine = std::cos(change.value("rotation", 0.0));
  const double sine = std::sin(change.value("rotation", 0.0));
  return {size_member(change, "texCoord", size_member(use, "texCoord", 0)),
          {cosine * scale[0], -sine * scale[0], sine * scale[1], cosine * scale[1], offset[0],
           offset[1]}};
}

const Json& source_of_texture(const Json& texture) {
  if (texture.contains("source")) return texture["source"];
  for (const Json& extension : object_member(texture, "extensions")) {
    if (extension.contains("source")) return extension["source"];
  }
  reject("it has no image");
}

}  // namespace

MaterialReader::MaterialReader(const Document& document, Accessors& accessors,
                               const std::string& variant, Scene& scene)
    : document_(document), accessors_(accessors), scene_(scene) {
  if (variant.empty()) return;
  variant_ = choose(array_member(extension_or_empty(document.json, kVariants), "variants"), variant,
                    "variant");
}

// The primitive's material index in the chosen variant, or null for glTF's default material.
Json MaterialReader::index_in_variant(const Json& primitive) const {
  for (const Json& mapping : array_member(extension_or_empty(primitive, kVariants), "mappings")) {
    const Json& variants = array_member(mapping, "variants");
    if (variant_ && std::count(variants.begin(), variants.end(), *variant_) > 0)
      return mapping.at("material");
  }
  return primitive.value("material", Json());
}

uint32_t MaterialReader::add(const Json& primitive) {
  const Json index = index_in_variant(primitive);
  if (!materials_.contains(index)) {
    materials_[index] = static_cast<uint32_t>(scene_.materials.size());
    scene_.materials.emplace_back();
    uv_sources_.emplace_back();
    if (!index.is_null()) {
      const Json& source = document_.element("materials", index);
      with_error_context("material " + index.dump(), [&] { read(source); });
    }
  }
  return materials_[index];
}

bool MaterialReader::has_transparent_variant(const Json& primitive) const {
  const auto is_transparent = [&](const Json& user) {
    if (!user.contains("material")) return false;
    const Json& source = document_.element("materials", user["material"]);
    return source.value("alphaMode", "OPAQUE") != "OPAQUE" ||
           find_extension(source, "KHR_materials_transmission") != nullptr;
  };
  const Json& mappings =
      array_member(extension_or_empty(primitive, "KHR_materials_variants"), "mappings");
  return !mappings.empty() &&
         (is_transparent(primitive) || std::ranges::any_of(mappings, is_transparent));
}

void MaterialReader::read(const Json& source) {
  Material& material = scene_.materials.back();
  material.name = source.value("name", "");
  const Json* glossy = find_extension(source, "KHR_materials_pbrSpecularGlossiness");
  const Json& base = glossy != nullptr ? *glossy : object_member(source, "pbrMetallicRoughness");
  const auto color =
      numbers_or(base, glossy != nullptr ? "diffuseFactor" : "baseColorFactor", {1, 1, 1, 1});
  // An albedo above 1 would add energy at each bounce.
  material.albedo = glm::clamp(glm::dvec3(color[0], color[1], color[2]), 0.0, 1.0);
  material.alpha = static_cast<float>(std::clamp(color[3], 0.0, 1.0));
  read_texture(base, glossy != nullptr ? "diffuseTexture" : "baseColorTexture", 0);

  const std::string mode = source.value("alphaMode", "OPAQUE");
  if (mode == "BLEND") material.alpha_mode = AlphaMode::kBlend;
  if (mode == "MASK") material.alpha_mode = AlphaMode::kMask;
  material.alpha_cutoff = source.value("alphaCutoff", 0.5F);
  material.double_sided = source.value("doubleSided", false);

  // An unlit material's other properties are only a fallback for viewers without that extension.
  if (find_extension(source, "KHR_materials_unlit") != nullptr) return;
  const auto emissive = numbers_or(source, "emissiveFactor", {0, 0, 0});
  const double strength =
      extension_or_empty(source, "KHR_materials_emissive_strength").value("emissiveStrength", 1.0);
  material.emission =
      glm::clamp(glm::dvec3(emissive[0], emissive[1], emissive[2]) * strength, 0.0, kMaxEmission);
  read_texture(source, "emissiveTexture", 1);

  const Json& glass = extension_or_empty(source, "KHR_materials_transmission");
  material.transmission = std::clamp(glass.value("transmissionFactor", 0.0F), 0.0F, 1.0F);
  // Metal lets nothing through. Where the file does not say that it is metal, glass was meant.
  if (!base.contains("metallicRoughnessTexture"))
    material.transmission *= 1 - std::clamp(base.value("metallicFactor", 0.0F), 0.0F, 1.0F);
  read_texture(glass, "transmissionTexture", 2);
}

void MaterialReader::read_texture(const Json& owner, const char* key, size_t slot) {
  if (!owner.contains(key)) return;
  Material& material = scene_.materials.back();
  const Json& use = object_member(owner, key);
  const Json& texture = document_.element("textures", use.at("index"));
  const Json sampler = texture.contains("sampler")
                           ? document_.element("samplers", texture["sampler"])
                           : Json::object();
  uv_sources_.back().at(slot) = read_uv_source(use);
  try {
    material.textures.at(slot) = {add_image(source_of_texture(texture)),
                                  {read_wrap(sampler, "wrapS"), read_wrap(sampler, "wrapT")},
                                  size_member(sampler, "magFilter", 0) == 9728};
  } catch (const BadInput& problem) {
    material.texture_problem = fmt::format("its {} is left out: {}", key, problem.what());
    // An emissive texture is mostly black, so its factor alone would light the whole part.
    const bool emissive = slot == 1;
    if (emissive) material.emission = glm::vec3(0);
    scene_.notes.push_back(
        fmt::format("material \"{}\": {}; {}", material.name, material.texture_problem,
                    emissive ? "it gives no light" : "the factor alone is used"));
  }
}

uint32_t MaterialReader::add_image(const Json& index) {
  if (!images_.contains(index)) {
    const Json& image = document_.element("images", index);
    if (!image.contains("bufferView"))
      reject("\"{}\" could not be read", image.value("uri", "").substr(0, 200));
    scene_.images.push_back(decode_picture(accessors_.view_bytes(image["bufferView"])));
    images_[index] = static_cast<uint32_t>(scene_.images.size() - 1);
  }
  return images_[index];
}

}  // namespace vbake::gltf
