#include "bake/gltf_output.h"

#include <fmt/core.h>

#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "bake/local_space.h"
#include "bake/parallel.h"
#include "bake/settings.h"

namespace vbake {
namespace {

bool is_baked_attribute(const std::string& name) {
  return name == "_AO" || name == "_BENT_NORMAL" || name == "_ILLUMINATION" ||
         name.starts_with("_OCCLUSION_SH_") || name.starts_with("_TRANSFER_SH_");
}

// `convert(space, world values, local values)` is called for each vertex.
template <class Convert>
VertexArray to_local_space(const Scene& scene, const VertexArray& world, size_t coefficients,
                           const Convert& convert) {
  VertexArray local = world;
  const size_t width = world.width();
  parallel_for(scene.parts.size(), [&](size_t p) {
    const Part& part = scene.parts[p];
    LocalSpace space(part.world, coefficients);
    for (size_t v = 0; v < part.vertices.count; ++v) {
      if (!part.skinning.empty() && (v == 0 || part.skinning[v] != part.skinning[v - 1])) {
        space = LocalSpace(part.skinning[v], coefficients);
      }
      const size_t first = (part.vertices.first + v) * width;
      convert(space, std::span(world.values).subspan(first, width),
              std::span(local.values).subspan(first, width));
    }
  });
  return local;
}

VertexArray local_normals(const Scene& scene, const VertexArray& world) {
  return to_local_space(scene, world, 1, [](const LocalSpace& space, auto from, auto to) {
    const glm::vec3 normal = space.normal(glm::make_vec3(from.data()));
    std::copy_n(glm::value_ptr(normal), 3, to.begin());
  });
}

VertexArray local_sh(const Scene& scene, const VertexArray& world) {
  const size_t channels = world.width() / world.shape[0];
  return to_local_space(
      scene, world, world.shape[0],
      [&](const LocalSpace& space, auto from, auto to) { space.turn_sh(from, channels, to); });
}

// As numbered attributes of `width` floats, the last one filled up with zeros.
void add_split(const VertexArray& array, const char* prefix, size_t width,
               std::vector<VertexAttribute>& attributes) {
  const size_t whole = array.width();
  const size_t vertices = array.values.size() / whole;
  for (size_t first = 0; first < whole; first += width) {
    std::vector<float> values(vertices * width);
    for (size_t v = 0; v < vertices; ++v) {
      std::copy_n(&array.values[v * whole + first], std::min(width, whole - first),
                  &values[v * width]);
    }
    attributes.push_back({fmt::format("{}_{}", prefix, first / width), width, std::move(values)});
  }
}

}  // namespace

Bytes encode_baked_glb(const Asset& asset, const VertexData& data,
                       const GltfOutputOptions& options) {
  const auto find = [&](Output output) {
    return data.contains(name_of(output)) ? &data.at(name_of(output)) : nullptr;
  };
  AttributeSet added{{}, is_baked_attribute, "vbake", ""};
  size_t coefficients = 0;
  if (const VertexArray* ao = find(Output::kAo)) added.attributes.push_back({"_AO", 1, ao->values});
  if (const VertexArray* light = find(Output::kIllumination))
    added.attributes.push_back({"_ILLUMINATION", 3, light->values});
  if (const VertexArray* bent = find(Output::kBentNormal)) {
    added.attributes.push_back({"_BENT_NORMAL", 3, local_normals(asset.scene, *bent).values});
  }
  if (const VertexArray* occlusion = find(Output::kOcclusionSh)) {
    add_split(local_sh(asset.scene, *occlusion), "_OCCLUSION_SH", 4, added.attributes);
    coefficients = occlusion->shape[0];
  }
  if (const VertexArray* transfer = find(Output::kTransferSh);
      transfer != nullptr && options.transfer) {
    add_split(local_sh(asset.scene, *transfer), "_TRANSFER_SH", 3, added.attributes);
    coefficients = transfer->shape[0];
  }
  added.extras_json =
      fmt::format(R"({{"space": "local", "bands": {}}})", std::lround(std::sqrt(coefficients)));
  return add_attributes(asset, added);
}

}  // namespace vbake
