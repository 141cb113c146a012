#include "io/gltf/refine_primitive.h"

#include <glm/glm.hpp>
#include <numeric>

#include "io/gltf/primitive.h"
#include "io/refinement.h"

namespace vbake::gltf {
namespace {

// A new vertex, with its corners counted from its part's first vertex.
struct Blend {
  glm::uvec3 corners{0};
  glm::dvec3 weights{0};

  uint32_t nearest() const {
    return weights.x >= std::max(weights.y, weights.z) ? corners.x
                                                       : corners[weights.y >= weights.z ? 1 : 2];
  }
};

bool is_integer(const Json& accessor) {
  return size_member(accessor, "componentType") != kFloatComponents &&
         !flag_member(accessor, "normalized", false);
}

void append_interpolated(std::span<const Blend> blends, size_t width, std::vector<float>& values) {
  for (const auto& [corners, weights] : blends) {
    for (size_t i = 0; i < width; ++i) {
      values.push_back(static_cast<float>(
          interpolate({values[corners.x * width + i], values[corners.y * width + i],
                       values[corners.z * width + i]},
                      weights)));
    }
  }
}

// A whole number is a label, and no label lies between two others.
void append_nearest(std::span<const Blend> blends, size_t width, std::vector<float>& values) {
  for (const Blend& blend : blends) {
    for (size_t i = 0; i < width; ++i) values.push_back(values[blend.nearest() * width + i]);
  }
}

// For normals, and for tangents, whose fourth number is a sign.
void append_directions(std::span<const Blend> blends, size_t width, std::vector<float>& values) {
  size_t at = values.size();
  append_interpolated(blends, width, values);
  for (const Blend& blend : blends) {
    const float length = glm::length(glm::vec3(values[at], values[at + 1], values[at + 2]));
    for (size_t i = 0; i < width; ++i, ++at)
      values[at] =
          i < 3 && length > 1e-6F ? values[at] / length : values[blend.nearest() * width + i];
  }
}

// The steps that an accessor of weights has between 0 and 1; 0 for floats.
double count_weight_steps(const Json& accessor) {
  const size_t type = size_member(accessor, "componentType");
  return type == kFloatComponents ? 0 : (type == kUnsigned8Components ? 255 : 65535);
}

// A new vertex follows the joints of all its corners, as far as there is room for them. Its weights
// must sum to 1 as they are stored, so the largest takes what rounding leaves.
void append_influences(std::span<const Blend> blends, double steps,
                       std::vector<Primitive::Influences>& sets) {
  for (const auto& [corners, weights] : blends) {
    std::map<float, glm::dvec3> by_joint;
    for (const Primitive::Influences& set : sets) {
      for (int i = 0; i < 12; ++i) {
        const size_t at = size_t{4} * corners[i / 4] + static_cast<size_t>(i % 4);
        by_joint.try_emplace(set.joints[at], 0).first->second[i / 4] += set.weights[at];
      }
    }
    std::vector<std::pair<double, float>> ranked;
    ranked.reserve(by_joint.size());
    for (const auto& [joint, own] : by_joint) ranked.emplace_back(interpolate(own, weights), joint);
    std::ranges::sort(ranked, std::greater());
    ranked.resize(4 * sets.size());
    double total = 1e-30;
    for (const auto& [weight, joint] : ranked) total += weight;
    double rest = 1;
    for (auto& [weight, joint] : std::span(ranked).subspan(1))
      rest -= weight =
          steps > 0 ? std::floor(weight / total * steps + 0.5) / steps : weight / total;
    ranked[0].first = rest;
    for (size_t i = 0; i < ranked.size(); ++i) {
      const auto weight = static_cast<float>(ranked[i].first);
      sets[i / 4].joints.push_back(weight > 0 ? ranked[i].second : 0);
      sets[i / 4].weights.push_back(weight);
    }
  }
}

// In the file's own winding, which a mirroring transform turns round.
std::vector<uint32_t> list_indices(const Scene& scene, const Part& part) {
  std::vector<uint32_t> indices;
  for (glm::uvec3 t :
       std::span(scene.triangles).subspan(part.triangles.first, part.triangles.count)) {
    t -= part.vertices.first;
    if (part.mirrors(t.x)) std::swap(t.y, t.z);
    indices.insert(indices.end(), {t.x, t.y, t.z});
  }
  return indices;
}

}  // namespace

void refine_primitive(const Document& source, Accessors& accessors, const Scene& scene,
                      const Part& part, Document& document, Json& primitive) {
  std::vector<Blend> blends;
  const size_t own = part.vertices.count - part.new_vertices;
  const auto first =
      std::ranges::lower_bound(scene.new_vertices, part.vertices.first, {}, &NewVertex::index);
  for (const NewVertex& vertex : std::span(first, part.new_vertices))
    blends.push_back({vertex.corners - part.vertices.first, vertex.weights});
  const Json floats = {{"componentType", kFloatComponents}};
  const auto layout_of = [&](const std::string& name) -> const Json& {
    return source.element("accessors", primitive["attributes"].at(name));
  };

  auto attributes = read_all_attributes(source, accessors, primitive, own);
  std::vector<Primitive::Influences> sets =
      read_primitive(source, accessors, primitive, {}, {}).influences;
  double steps = 0;
  for (size_t set = 0; set < sets.size(); ++set) {
    const double of_set = count_weight_steps(layout_of(fmt::format("WEIGHTS_{}", set)));
    if (steps == 0 || (of_set > 0 && of_set < steps)) steps = of_set;
  }
  if (!sets.empty()) append_influences(blends, steps, sets);
  std::map<std::string, const std::vector<float>*> skin;
  for (size_t set = 0; set < sets.size(); ++set) {
    skin[fmt::format("JOINTS_{}", set)] = &sets[set].joints;
    skin[fmt::format("WEIGHTS_{}", set)] = &sets[set].weights;
  }
  for (auto& [name, values] : attributes) {
    const size_t width = values.size() / own;
    // A point between two quantised ones may not be on the grid.
    const Json& layout =
        name == "POSITION" || name.starts_with("TEXCOORD_") ? floats : layout_of(name);
    if (skin.contains(name)) {
      values = *skin[name];
    } else if ((name == "NORMAL" || name == "TANGENT") && width >= 3) {
      append_directions(blends, width, values);
    } else if (is_integer(layout)) {
      append_nearest(blends, width, values);
    } else {
      append_interpolated(blends, width, values);
    }
    primitive["attributes"][name] =
        add_vertex_accessor(document, layout, values, width, name == "POSITION");
  }
  for (size_t t = 0; t < array_member(primitive, "targets").size(); ++t) {
    for (const auto& [name, index] : primitive["targets"][t].items()) {
      const size_t width = width_of_accessor(source.element("accessors", index));
      std::vector<float> shifts = accessors.read_floats(index, width);
      if (shifts.size() != own * width)
        reject("a morph target's {} has {} values for {} vertices", name, shifts.size() / width,
               own);
      append_interpolated(blends, width, shifts);
      index = add_vertex_accessor(document, floats, shifts, width, name == "POSITION");
    }
  }
  set_triangles(document, list_indices(scene, part), primitive);
}

}  // namespace vbake::gltf
