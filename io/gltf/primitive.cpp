#include "io/gltf/primitive.h"

#include <numeric>

#include "io/gltf/compression.h"
#include "io/gltf/gltf.h"

namespace vbake::gltf {
namespace {

enum Mode : size_t { kTriangles = 4, kStrip = 5, kFan = 6 };

std::vector<glm::uvec3> assemble(const std::vector<uint32_t>& indices, size_t mode) {
  std::vector<glm::uvec3> triangles;
  if (mode == kTriangles && indices.size() % 3 != 0) {
    reject("its {} corners are not a whole number of triangles", indices.size());
  }
  for (size_t i = 0; i + 2 < indices.size(); i += mode == kTriangles ? 3 : 1) {
    if (mode == kFan) {
      triangles.emplace_back(indices[i + 1], indices[i + 2], indices[0]);
    } else if (mode == kStrip && i % 2 == 1) {
      triangles.emplace_back(indices[i], indices[i + 2], indices[i + 1]);
    } else {
      triangles.emplace_back(indices[i], indices[i + 1], indices[i + 2]);
    }
  }
  return triangles;
}

// A primitive's arrays, from its Draco stream where that has them and from accessors otherwise.
class Arrays {
 public:
  Arrays(const Document& document, Accessors& accessors, const Json& primitive)
      : document_(document),
        accessors_(accessors),
        primitive_(primitive),
        compression_(find_extension(primitive, kDraco)) {
    if (compression_ != nullptr) draco_ = &accessors.draco_mesh(compression_->at("bufferView"));
  }

  bool has(const std::string& name) const { return primitive_.at("attributes").contains(name); }

  std::vector<float> read(const std::string& name, size_t width) {
    return with_error_context(name, [&] {
      const Json& index = primitive_.at("attributes").at(name);
      if (draco_ == nullptr || !compression_->at("attributes").contains(name)) {
        return accessors_.read_floats(index, width);
      }
      const Json& accessor = document_.element("accessors", index);
      auto values =
          draco_->read_floats(size_member(compression_->at("attributes"), name.c_str()), width);
      if (values.size() != size_member(accessor, "count") * width) {
        reject("its Draco data has {} vertices, and its accessor {}", values.size() / width,
               size_member(accessor, "count"));
      }
      apply_normalization(accessor, values);
      return values;
    });
  }

  std::vector<glm::uvec3> read_triangles(size_t vertex_count) {
    std::vector<uint32_t> indices;
    if (draco_ != nullptr) {
      indices = draco_->read_indices();
      if (primitive_.contains("indices") &&
          indices.size() >
              3 * size_member(document_.element("accessors", primitive_.at("indices")), "count"))
        reject("its Draco data has far more triangles than its accessor");
    } else if (primitive_.contains("indices")) {
      indices = accessors_.read_indices(primitive_.at("indices"));
    } else {
      indices.resize(vertex_count);
      std::iota(indices.begin(), indices.end(), 0);
    }
    for (const uint32_t index : indices) {
      if (index >= vertex_count) {
        reject("index {} is out of range: there are {} vertices", index, vertex_count);
      }
    }
    return assemble(indices,
                    draco_ != nullptr ? kTriangles : size_member(primitive_, "mode", kTriangles));
  }

 private:
  const Document& document_;
  Accessors& accessors_;
  const Json& primitive_;
  const Json* compression_;
  const DracoMesh* draco_ = nullptr;
};

void require_count(const std::string& name, size_t found, size_t vertex_count) {
  if (found != vertex_count) reject("{} has {} values for {} vertices", name, found, vertex_count);
}

void morph(Accessors& accessors, const Json& target, const char* name, double weight,
           std::vector<float>& values) {
  if (weight == 0 || values.empty() || !target.contains(name)) return;
  const std::vector<float> shifts = accessors.read_floats(target.at(name), 3);
  require_count(fmt::format("a morph target's {}", name), shifts.size() / 3, values.size() / 3);
  for (size_t i = 0; i < values.size(); ++i) values[i] += static_cast<float>(weight * shifts[i]);
}

}  // namespace

bool has_surface(const Json& primitive) {
  const size_t mode = size_member(primitive, "mode", kTriangles);
  if (mode > kFan) reject("mode {} is unknown", mode);
  return mode >= kTriangles && object_member(primitive, "attributes").contains("POSITION");
}

std::vector<Json*> list_primitives(Json& json) {
  std::vector<Json*> primitives;
  for (size_t m = 0; m < array_member(json, "meshes").size(); ++m) {
    Json& mesh = json["meshes"][m];
    for (size_t p = 0; p < array_member(mesh, "primitives").size(); ++p)
      primitives.push_back(&mesh["primitives"][p]);
  }
  return primitives;
}

size_t width_of_accessor(const Json& accessor) {
  size_t width = 1;
  while (width < 4 && accessor.at("type") != type_of_width(width)) ++width;
  return accessor.at("type") == "MAT4" ? 16 : width;
}

void set_triangles(Document& document, std::span<const uint32_t> indices, Json& primitive) {
  primitive["indices"] = document.add_index_accessor(indices);
  primitive.erase("mode");
  remove_extension(primitive, kDraco);
}

void undeclare_unused_draco(Json& json) {
  for (const Json* primitive : list_primitives(json)) {
    if (find_extension(*primitive, kDraco) != nullptr) return;
  }
  undeclare_extension(json, kDraco);
}

std::vector<float> read_attribute(const Document& document, Accessors& accessors,
                                  const Json& primitive, const std::string& name, size_t width) {
  return Arrays(document, accessors, primitive).read(name, width);
}

std::map<std::string, std::vector<float>> read_all_attributes(const Document& document,
                                                              Accessors& accessors,
                                                              const Json& primitive,
                                                              size_t vertex_count) {
  Arrays arrays(document, accessors, primitive);
  std::map<std::string, std::vector<float>> attributes;
  for (const auto& [name, index] : primitive.at("attributes").items()) {
    const size_t width = width_of_accessor(document.element("accessors", index));
    attributes[name] = arrays.read(name, width);
    require_count(name, attributes[name].size() / width, vertex_count);
  }
  return attributes;
}

Primitive read_primitive(const Document& document, Accessors& accessors, const Json& primitive,
                         std::span<const double> weights, const std::set<size_t>& uv_sets) {
  Arrays arrays(document, accessors, primitive);
  Primitive result;
  result.positions = arrays.read("POSITION", 3);
  result.triangles = arrays.read_triangles(result.vertex_count());
  const auto read_per_vertex = [&](const std::string& name, size_t width) {
    std::vector<float> values = arrays.read(name, width);
    require_count(name, values.size() / width, result.vertex_count());
    return values;
  };
  if (arrays.has("NORMAL")) result.normals = read_per_vertex("NORMAL", 3);
  if (arrays.has("COLOR_0")) {
    const Json& accessor = document.element("accessors", primitive.at("attributes").at("COLOR_0"));
    const size_t width = text_member(accessor, "type", "") == "VEC3" ? 3 : 4;
    const std::vector<float> values = read_per_vertex("COLOR_0", width);
    result.colors.assign(result.vertex_count(), glm::vec4(1));
    for (size_t i = 0; i < values.size(); ++i) {
      result.colors[i / width][static_cast<int>(i % width)] =
          values[i] > 0 ? std::min(values[i], 1.0F) : 0;
    }
  }
  while (arrays.has(name_of_uv_set(result.uv_set_count))) ++result.uv_set_count;
  for (const size_t set : uv_sets) {
    const std::string name = name_of_uv_set(set);
    if (arrays.has(name)) result.uv_sets[set] = read_per_vertex(name, 2);
  }
  for (int set = 0; arrays.has(fmt::format("JOINTS_{}", set)); ++set) {
    result.influences.push_back({read_per_vertex(fmt::format("JOINTS_{}", set), 4),
                                 read_per_vertex(fmt::format("WEIGHTS_{}", set), 4)});
  }
  const Json& targets = array_member(primitive, "targets");
  for (size_t t = 0; t < std::min(targets.size(), weights.size()); ++t) {
    morph(accessors, targets[t], "POSITION", weights[t], result.positions);
    morph(accessors, targets[t], "NORMAL", weights[t], result.normals);
  }
  return result;
}

}  // namespace vbake::gltf
