#include "io/gltf/materials.h"

#include <cmath>
#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include "io/gltf/primitive.h"
#include "io/gltf/specular_glossiness.h"

namespace vbake::gltf {
namespace {

constexpr const char* kVariants = "KHR_materials_variants";
constexpr const char* kTextureTransform = "KHR_texture_transform";
constexpr double kMaxEmission = 1e12;

const Json& list_mappings(const Json& primitive) {
  return array_member(extension_or_empty(primitive, kVariants), "mappings");
}

float read_share(const Json& owner, const char* key) {
  return std::clamp(static_cast<float>(number_member(owner, key, 0.0)), 0.0F, 1.0F);
}

glm::vec3 read_unit_color(const Json& owner, const char* key) {
  const auto color = numbers_or(owner, key, {1, 1, 1});
  return glm::clamp(glm::dvec3(color[0], color[1], color[2]), 0.0, 1.0);
}

Wrap read_wrap(const Json& sampler, const char* key) {
  const size_t mode = size_member(sampler, key, 0);
  if (mode == kClampToEdge) return Wrap::kClamp;
  return mode == 33648 ? Wrap::kMirror : Wrap::kRepeat;
}

UvSource read_uv_source(const Json& use) {
  const Json& change = extension_or_empty(use, kTextureTransform);
  const auto offset = numbers_or(change, "offset", {0, 0});
  const auto scale = numbers_or(change, "scale", {1, 1});
  const double cosine = std::cos(number_member(change, "rotation", 0.0));
  const double sine = std::sin(number_member(change, "rotation", 0.0));
  return {uv_set_of(use),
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

size_t uv_set_of(const Json& use) {
  return size_member(extension_or_empty(use, kTextureTransform), "texCoord",
                     size_member(use, "texCoord", 0));
}

std::optional<size_t> choose_variant(const Json& json, const std::string& choice) {
  if (choice.empty()) return {};
  return choose(array_member(extension_or_empty(json, kVariants), "variants"), choice, "variant");
}

Json material_in_variant(const Json& primitive, std::optional<size_t> variant) {
  for (const Json& mapping : list_mappings(primitive)) {
    const Json& variants = array_member(mapping, "variants");
    if (variant && std::count(variants.begin(), variants.end(), *variant) > 0)
      return size_member(mapping, "material");
  }
  return primitive.contains("material") ? Json(size_member(primitive, "material")) : Json();
}

void make_default_variant(Json& json, size_t variant) {
  const size_t count = array_member(extension_or_empty(json, kVariants), "variants").size();
  for (Json* primitive : list_primitives(json)) {
    const Json chosen = material_in_variant(*primitive, variant);
    const Json before = material_in_variant(*primitive, {});
    if (chosen == before) continue;
    // A variant that has no mapping would show the new default.
    primitive->erase("material");
    std::vector<size_t> unmapped;
    for (size_t other = 0; other < count; ++other) {
      if (material_in_variant(*primitive, other).is_null()) unmapped.push_back(other);
    }
    (*primitive)["material"] = chosen;
    if (unmapped.empty()) continue;
    const Json material = before.is_null() ? Json(push(json["materials"], Json::object())) : before;
    (*primitive)["extensions"][kVariants]["mappings"].push_back(
        {{"material", material}, {"variants", unmapped}});
  }
}

std::set<size_t> list_materials(const Json& primitive) {
  std::set<size_t> materials;
  const auto add = [&](const Json& user) {
    if (user.contains("material")) materials.insert(size_member(user, "material"));
  };
  add(primitive);
  std::ranges::for_each(list_mappings(primitive), add);
  return materials;
}

MaterialReader::MaterialReader(const Document& document, Accessors& accessors,
                               const std::string& variant, Scene& scene)
    : document_(document),
      accessors_(accessors),
      scene_(scene),
      variant_(choose_variant(document.json, variant)) {}

uint32_t MaterialReader::add(const Json& primitive) {
  const Json index = material_in_variant(primitive, variant_);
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
  const auto is_transparent = [&](size_t index) {
    const Json& source = document_.element("materials", index);
    return text_member(source, "alphaMode", "OPAQUE") != "OPAQUE" ||
           find_extension(source, "KHR_materials_transmission") != nullptr;
  };
  return !list_mappings(primitive).empty() &&
         std::ranges::any_of(list_materials(primitive), is_transparent);
}

void MaterialReader::read(const Json& source) {
  Material& material = scene_.materials.back();
  material.name = name_of(source);
  const Json* glossy = find_extension(source, "KHR_materials_pbrSpecularGlossiness");
  const Json& base = glossy != nullptr ? *glossy : object_member(source, "pbrMetallicRoughness");
  const auto color =
      numbers_or(base, glossy != nullptr ? "diffuseFactor" : "baseColorFactor", {1, 1, 1, 1});
  // An albedo above 1 would add energy at each bounce.
  material.albedo = glm::clamp(glm::dvec3(color[0], color[1], color[2]), 0.0, 1.0);
  material.alpha = static_cast<float>(std::clamp(color[3], 0.0, 1.0));
  read_texture(base, glossy != nullptr ? "diffuseTexture" : "baseColorTexture", 0);

  const std::string mode = text_member(source, "alphaMode", "OPAQUE");
  if (mode == "BLEND") material.alpha_mode = AlphaMode::kBlend;
  if (mode == "MASK") material.alpha_mode = AlphaMode::kMask;
  material.alpha_cutoff = static_cast<float>(number_member(source, "alphaCutoff", 0.5));
  material.double_sided = flag_member(source, "doubleSided", false);

  // An unlit material's other properties are only a fallback for viewers without that extension.
  if (find_extension(source, kUnlit) != nullptr) return;
  const auto emissive = numbers_or(source, "emissiveFactor", {0, 0, 0});
  const double strength = number_member(
      extension_or_empty(source, "KHR_materials_emissive_strength"), "emissiveStrength", 1.0);
  material.emission =
      glm::clamp(glm::dvec3(emissive[0], emissive[1], emissive[2]) * strength, 0.0, kMaxEmission);
  read_texture(source, "emissiveTexture", 1);
  if (glossy != nullptr) read_specular(*glossy);
  read_transmission(source, base);
}

void MaterialReader::read_specular(const Json& glossy) {
  constexpr const char* kTextureKey = "specularGlossinessTexture";
  Material& material = scene_.materials.back();
  const glm::vec3 specular = read_unit_color(glossy, "specularFactor");
  if (std::max({specular.r, specular.g, specular.b}) <= kDielectricSpecular) return;
  if (!material.textures[0] && !glossy.contains(kTextureKey)) {
    material.albedo = to_base_color(material.albedo, specular);
    return;
  }
  merge_texture(glossy, kTextureKey, 0, [&](const Picture& matt, const Picture& shine) {
    return to_base_color(matt, std::exchange(material.albedo, glm::vec3(1)), shine, specular);
  });
}

void MaterialReader::read_transmission(const Json& source, const Json& base) {
  Material& material = scene_.materials.back();
  const Json& glass = extension_or_empty(source, "KHR_materials_transmission");
  const Json& paper = extension_or_empty(source, "KHR_materials_diffuse_transmission");
  // Metal lets nothing through. Where the file does not say that it is metal, glass was meant.
  const float metal =
      base.contains("metallicRoughnessTexture") ? 0 : read_share(base, "metallicFactor");
  material.transmission = read_share(glass, "transmissionFactor") * (1 - metal);
  read_texture(glass, "transmissionTexture", 2);
  material.diffuse_transmission = read_share(paper, "diffuseTransmissionFactor") * (1 - metal);
  material.diffuse_transmission_color = read_unit_color(paper, "diffuseTransmissionColorFactor");
  if (material.diffuse_transmission > 0) {
    read_texture(paper, "diffuseTransmissionColorTexture", 3);
    merge_texture(paper, "diffuseTransmissionTexture", 3,
                  [](const Picture& colors, const Picture& shares) {
                    return combine_pictures(colors, shares, [](Texel color, Texel share) {
                      return Texel(color.r, color.g, color.b, share.a);
                    });
                  });
  }

  const Json& volume = extension_or_empty(source, "KHR_materials_volume");
  const double distance = number_member(volume, "attenuationDistance", 0.0);
  material.thickness = number_member(volume, "thicknessFactor", 0.0);
  const glm::dvec3 left = glm::max(read_unit_color(volume, "attenuationColor"), 1e-30F);
  if (material.thickness > 0 && distance > 0) material.absorption = -glm::log(left) / distance;
}

void MaterialReader::merge_texture(
    const Json& owner, const char* key, size_t slot,
    const std::function<Picture(const Picture&, const Picture&)>& merge) {
  std::optional<Texture>& texture = scene_.materials.back().textures.at(slot);
  UvSource& uvs = uv_sources_.back().at(slot);
  const std::optional<Texture> first = std::exchange(texture, {});
  const UvSource first_uvs = uvs;
  read_texture(owner, key, slot);
  if (!first && !texture) return;
  Picture second = texture ? scene_.images[texture->image] : white_texel();
  // A slot has one set of coordinates.
  if (first && uvs != first_uvs) second = mean_texel(second);
  if (first) std::tie(texture, uvs) = std::tie(first, first_uvs);
  scene_.images.push_back(merge(first ? scene_.images[first->image] : white_texel(), second));
  texture->image = static_cast<uint32_t>(scene_.images.size() - 1);
}

void MaterialReader::read_texture(const Json& owner, const char* key, size_t slot) {
  if (!owner.contains(key)) return;
  Material& material = scene_.materials.back();
  const Json& use = object_member(owner, key);
  const Json& texture = document_.element("textures", use.at("index"));
  const Json by_default = Json::object();
  const Json& sampler =
      texture.contains("sampler") ? document_.element("samplers", texture["sampler"]) : by_default;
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
      reject("\"{}\" could not be read", text_member(image, "uri", "").substr(0, 200));
    scene_.images.push_back(decode_picture(accessors_.view_bytes(image["bufferView"])));
    images_[index] = static_cast<uint32_t>(scene_.images.size() - 1);
  }
  return images_[index];
}

}  // namespace vbake::gltf
