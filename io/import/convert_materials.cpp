#include <glm/common.hpp>
#include <map>

#include "io/gltf/embed.h"
#include "io/image.h"
#include "io/import/convert.h"

namespace vbake {
namespace {

using gltf::Json;

class MaterialConverter {
 public:
  MaterialConverter(const AssetFolder& folder, gltf::Document& document,
                    std::vector<std::string>& notes)
      : folder_(folder), document_(document), json_(document.json), notes_(notes) {}

  void add(ImportedMaterial source) {
    const std::string name = name_in_utf8(source.name);
    // MeshLab and others write "Tr 1" for a solid material, which by the format is invisible.
    if (source.opacity == 0) {
      source.opacity = 1;
      notes_.push_back(
          fmt::format("material \"{}\" has an opacity of 0, and is taken as solid", name));
    }
    Json material = {{"name", name}, {"doubleSided", true}};
    const bool was_textured = source.color_texture.has_value();
    if (source.opacity_texture) {
      material["alphaMode"] = "MASK";
      move_opacity_into_alpha(source, name);
    }
    if (source.opacity < 1) material["alphaMode"] = "BLEND";

    Json base = {{"metallicFactor", 0}};
    // In imported formats a texture replaces the colour, which some tools then write as black.
    if (add_texture(source.color_texture, base, "baseColorTexture") && was_textured)
      source.color = glm::vec3(1);
    if (add_texture(source.emission_texture, material, "emissiveTexture") &&
        source.emission == glm::vec3(0))
      source.emission = glm::vec3(1);
    const glm::vec4 factor = glm::clamp(glm::vec4(source.color, source.opacity), 0.0F, 1.0F);
    base["baseColorFactor"] = {factor.r, factor.g, factor.b, factor.a};
    material["pbrMetallicRoughness"] = base;

    const float strength =
        std::max({source.emission.r, source.emission.g, source.emission.b, 1.0F});
    const glm::vec3 tint = glm::max(source.emission / strength, 0.0F);
    material["emissiveFactor"] = {tint.r, tint.g, tint.b};
    if (strength > 1)
      gltf::add_extension(json_, material, "KHR_materials_emissive_strength",
                          {{"emissiveStrength", strength}});
    json_["materials"].push_back(material);
  }

 private:
  // An absolute path is from the author's machine, so its picture is looked for beside the asset.
  std::string locate(std::string name) const {
    std::replace(name.begin(), name.end(), '\\', '/');
    const bool full = name.starts_with('/') || name.find(':') != std::string::npos;
    return full && (name[0] != '/' || !folder_.holds(name)) ? Path(name).filename().string() : name;
  }

  Picture decode(const ImportedTexture& texture) const {
    if (!texture.embedded.empty()) return decode_picture(texture.embedded);
    return decode_picture(read_file(folder_.resolve(locate(texture.file))));
  }

  // glTF has no opacity texture. One without an alpha of its own is white where it is solid.
  void move_opacity_into_alpha(ImportedMaterial& material, const std::string& name) {
    const ImportedTexture& opacity = *material.opacity_texture;
    // Tools link a picture's alpha so, whether or not it has one.
    if (material.color_texture && material.color_texture->file == opacity.file) return;
    try {
      if (const auto& color = material.color_texture;
          color && std::tie(color->uv_set, color->scale, color->offset) !=
                       std::tie(opacity.uv_set, opacity.scale, opacity.offset))
        reject("its UVs or its tiling are not those of the colour texture");
      const Picture mask = decode(opacity);
      const int channel = has_alpha(mask) ? 3 : 0;
      const Picture color =
          material.color_texture ? decode(*material.color_texture) : white_texel();
      ImportedTexture merged = material.color_texture.value_or(opacity);
      merged.file += " with " + opacity.file;
      merged.embedded = encode_png(combine_pictures(color, mask, [&](Texel rgba, Texel solid) {
        rgba.a = solid[channel];
        return rgba;
      }));
      material.color_texture = std::move(merged);
    } catch (const BadInput& problem) {
      notes_.push_back(fmt::format("material \"{}\": its opacity texture is left out: {}", name,
                                   problem.what()));
    }
  }

  // Returns whether there is such a texture and its image was found.
  bool add_texture(const std::optional<ImportedTexture>& texture, Json& owner, const char* key) {
    if (!texture) return false;
    const int wrap = texture->clamps ? gltf::kClampToEdge : gltf::kRepeat;
    const size_t sampler = gltf::push(json_["samplers"], {{"wrapS", wrap}, {"wrapT", wrap}});
    if (!images_.contains(texture->file)) images_[texture->file] = add_image(*texture);
    const auto [image, found] = images_[texture->file];
    Json& use = owner[key];
    use["index"] = gltf::push(json_["textures"], {{"source", image}, {"sampler", sampler}});
    if (texture->uv_set > 0) use["texCoord"] = texture->uv_set;
    const glm::dvec2 scale = texture->scale;
    const glm::dvec2 offset = texture->offset;
    // glTF's V axis runs down.
    if (scale != glm::dvec2(1) || offset != glm::dvec2(0))
      gltf::add_extension(
          json_, use, "KHR_texture_transform",
          {{"scale", {scale.x, scale.y}}, {"offset", {offset.x, 1 - scale.y - offset.y}}});
    return found;
  }

  std::pair<size_t, bool> add_image(const ImportedTexture& texture) {
    const std::string name = locate(texture.file);
    const size_t index = gltf::push(json_["images"], {{"uri", gltf::uri_of_file(name)}});
    if (texture.embedded.empty())
      return {index, std::filesystem::is_regular_file(folder_.resolve(name))};
    try {
      gltf::set_image_bytes(document_, index, texture.embedded);
      return {index, true};
    } catch (const BadInput& problem) {
      notes_.push_back(fmt::format("its embedded image {} is left out: {}", index, problem.what()));
      return {index, false};
    }
  }

  const AssetFolder& folder_;
  gltf::Document& document_;
  Json& json_;
  std::vector<std::string>& notes_;
  std::map<std::string, std::pair<size_t, bool>> images_;
};

}  // namespace

void convert_materials(const ImportedScene& scene, const AssetFolder& folder,
                       gltf::Document& document, std::vector<std::string>& notes) {
  const bool has_colors = std::ranges::any_of(
      scene.meshes, [](const ImportedMesh& mesh) { return !mesh.color_sets.empty(); });
  MaterialConverter converter(folder, document, notes);
  for (ImportedMaterial material : scene.materials) {
    if (has_colors && material.name == kDefaultMaterialName) material.color = glm::vec3(1);
    converter.add(std::move(material));
  }
}

}  // namespace vbake
