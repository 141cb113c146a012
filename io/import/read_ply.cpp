#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>

#include "io/bad_input.h"
#include "io/import/ply_file.h"
#include "io/import/readers.h"
#include "io/import/smooth_normals.h"
#include "io/import/triangulate.h"
#include "io/import/words.h"
#include "io/ply.h"

namespace vbake {
namespace {

using PlyNames = std::vector<std::string>;

// One vector for each record, or none if the element lacks a component. Each has several names.
template <class Vector>
std::vector<Vector> read_ply_vectors(const PlyElement& element,
                                     const std::vector<PlyNames>& names) {
  if (!std::ranges::all_of(names, [&](const PlyNames& own) { return element.find_number(own); }))
    return {};
  std::vector<Vector> vectors(element.count, Vector(1));
  for (size_t c = 0; c < names.size(); ++c) {
    const std::vector<double>& values = element.find_number(names[c])->values;
    for (size_t i = 0; i < vectors.size(); ++i)
      vectors[i][static_cast<int>(c)] = static_cast<typename Vector::value_type>(values[i]);
  }
  return vectors;
}

std::vector<glm::vec4> read_ply_colors(const PlyElement& element) {
  std::vector<PlyNames> names;
  for (const std::string name : {"red", "green", "blue", "alpha"})
    names.push_back({name, name.substr(0, 1), "diffuse_" + name});
  if (element.find_number(names.back()) == nullptr) names.pop_back();
  std::vector<glm::vec4> colors = read_ply_vectors<glm::vec4>(element, names);
  if (colors.empty()) return colors;
  // Bytes are often stored in a wider type.
  const float white =
      std::max(find_white(colors), element.find_number(names[0])->type.is_float ? 1.0F : 255.0F);
  const bool has_whole_alpha = names.size() > 3 && !element.find_number(names[3])->type.is_float;
  const float solid = has_whole_alpha ? std::max(white, 255.0F) : 1;
  for (glm::vec4& color : colors)
    color /= glm::vec4(glm::vec3(white), color.a > solid ? white : solid);
  return colors;
}

ImportedMesh read_ply_vertices(const PlyElement& vertices, bool has_albedo) {
  ImportedMesh mesh;
  mesh.positions = read_ply_vectors<glm::dvec3>(vertices, {{"x"}, {"y"}, {"z"}});
  if (mesh.positions.empty()) reject("it has no vertices with an x, a y and a z");
  mesh.normals = read_ply_vectors<glm::vec3>(
      vertices, {{"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"}});
  auto uvs = read_ply_vectors<glm::vec2>(vertices, {{"u", "s", "tx", "texture_u", "texture_s"},
                                                    {"v", "t", "ty", "texture_v", "texture_t"}});
  if (!uvs.empty()) mesh.uv_sets.push_back(std::move(uvs));
  if (auto colors = read_ply_colors(vertices); has_albedo && !colors.empty())
    mesh.color_sets.push_back(std::move(colors));
  return mesh;
}

uint32_t as_ply_index(double index, const ImportedMesh& mesh) {
  if (!(index >= 0 && index < static_cast<double>(mesh.positions.size())))
    reject("index {} is out of range: there are {} vertices", index, mesh.positions.size());
  return static_cast<uint32_t>(index);
}

// A strip ends at an index of -1.
void add_strips(const PlyProperty& strips, ImportedMesh& mesh) {
  std::span<const double> left = strips.values;
  for (const uint32_t length : strips.lengths) {
    for (size_t i = 0, run = 0; i < length; ++i) {
      run = left[i] == -1 ? 0 : run + 1;
      if (run < 3) continue;
      for (const size_t corner : {i - 1 - run % 2, i - 2 + run % 2, i})
        mesh.corners.push_back(as_ply_index(left[corner], mesh));
    }
    left = left.subspan(length);
  }
}

// What a face gives to each of its corners, by triangle. An array is empty if faces have none of
// it.
struct PlyCornerData {
  std::vector<glm::vec2> uvs;
  std::vector<glm::vec4> colors;
  std::vector<uint32_t> materials;
};

PlyCornerData add_faces(const PlyElement& faces, size_t materials, ImportedMesh& mesh) {
  const PlyProperty* indices = faces.find_list({"vertex_indices", "vertex_index"});
  if (indices == nullptr) reject("its faces have no list of vertex_indices");
  const PlyProperty* uvs = faces.find_list({"texcoord"});
  const PlyProperty* material = faces.find_number({"texnumber", "material_index"});
  const auto colors = mesh.color_sets.empty() ? read_ply_colors(faces) : std::vector<glm::vec4>();
  PlyCornerData data;
  Triangulator triangulator;
  std::vector<uint32_t> face;
  for (size_t f = 0, first = 0, first_uv = 0; f < faces.count; ++f) {
    face.resize(indices->lengths[f]);
    for (uint32_t& vertex : face) vertex = as_ply_index(indices->values[first++], mesh);
    const size_t uv_numbers = uvs != nullptr ? uvs->lengths[f] : 0;
    if (uv_numbers != 0 && uv_numbers != 2 * face.size())
      reject("face {} has {} numbers of texcoord for {} corners", f, uv_numbers, face.size());
    const double own = material != nullptr ? material->values[f] : 0;
    for (const uint32_t corner : triangulator.triangulate(mesh.positions, face)) {
      mesh.corners.push_back(face[corner]);
      const size_t uv = first_uv + size_t{2} * corner;
      if (uvs != nullptr)
        data.uvs.emplace_back(uv_numbers > 0 ? glm::dvec2(uvs->values[uv], uvs->values[uv + 1])
                                             : glm::dvec2(0));
      if (!colors.empty()) data.colors.push_back(colors[f]);
      if (materials > 1)
        data.materials.push_back(
            own >= 0 && own < static_cast<double>(materials) ? static_cast<uint32_t>(own) : 0);
    }
    first_uv += uv_numbers;
  }
  return data;
}

// A vertex takes the data of its first corner. A corner that differs gets a copy of the vertex.
void split_seams(const PlyCornerData& data, ImportedMesh& mesh) {
  if (data.uvs.empty() && data.colors.empty()) return;
  using Bits = std::array<uint32_t, 6>;
  const auto bits_at = [&](size_t corner) {
    const glm::vec2 uv = data.uvs.empty() ? glm::vec2(0) : data.uvs[corner];
    const glm::vec4 c = data.colors.empty() ? glm::vec4(0) : data.colors[corner];
    return std::bit_cast<Bits>(std::array{uv.x, uv.y, c.r, c.g, c.b, c.a});
  };
  std::vector<uint32_t> originals(mesh.positions.size());
  std::iota(originals.begin(), originals.end(), 0);
  std::vector<size_t> first_corners(originals.size(), SIZE_MAX);
  std::map<std::pair<uint32_t, Bits>, uint32_t> copies;
  for (size_t c = 0; c < mesh.corners.size(); ++c) {
    uint32_t& vertex = mesh.corners[c];
    first_corners[vertex] = std::min(first_corners[vertex], c);
    if (bits_at(c) == bits_at(first_corners[vertex])) continue;
    const auto [copy, is_new] = copies.try_emplace({vertex, bits_at(c)}, originals.size());
    if (is_new) originals.push_back(vertex);
    vertex = copy->second;
  }
  mesh.select_vertices(originals);
  const auto scatter = [&]<class T>(const std::vector<T>& values,
                                    std::vector<std::vector<T>>& sets) {
    if (values.empty()) return;
    sets = {std::vector<T>(originals.size(), T(0))};
    for (size_t c = 0; c < values.size(); ++c) sets[0][mesh.corners[c]] = values[c];
  };
  scatter(data.uvs, mesh.uv_sets);
  scatter(data.colors, mesh.color_sets);
}

// Each piece has the vertices that its faces use, in the mesh's order.
std::vector<ImportedMesh> split_by_material(ImportedMesh mesh,
                                            std::span<const uint32_t> materials) {
  std::map<uint32_t, std::vector<uint32_t>> corners;
  for (size_t c = 0; c < materials.size(); ++c) corners[materials[c]].push_back(mesh.corners[c]);
  std::vector<ImportedMesh> pieces;
  if (corners.size() <= 1) {
    mesh.material = materials.empty() ? 0 : materials[0];
    pieces.push_back(std::move(mesh));
    return pieces;
  }
  for (auto& [material, own] : corners) {
    std::vector<uint32_t> used = own;
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    for (uint32_t& vertex : own)
      vertex = static_cast<uint32_t>(std::ranges::lower_bound(used, vertex) - used.begin());
    ImportedMesh& piece = pieces.emplace_back(mesh);
    piece.select_vertices(used);
    piece.corners = std::move(own);
    piece.material = material;
  }
  return pieces;
}

std::vector<ImportedMaterial> read_ply_materials(const PlyFile& ply) {
  std::vector<ImportedMaterial> materials;
  for (const std::string& comment : ply.comments) {
    Words words(comment);
    if (to_lower(std::string(words.take())) == "texturefile")
      materials.push_back({.name = "", .color_texture = ImportedTexture{words.rest()}});
  }
  if (!materials.empty()) return materials;
  for (const glm::vec4 color : read_ply_colors(ply.element("material")))
    materials.push_back({"", color});
  materials.resize(std::max<size_t>(materials.size(), 1));
  return materials;
}

}  // namespace

ImportedScene read_ply(std::string_view file) {
  const PlyFile ply = parse_ply(file);
  ImportedScene scene;
  scene.materials = read_ply_materials(ply);
  const bool is_baked = std::ranges::any_of(
      ply.comments, [](const std::string& text) { return text.starts_with(kBakedPlyComment); });
  ImportedMesh mesh = read_ply_vertices(ply.element("vertex"), !is_baked);
  PlyCornerData data;
  if (ply.element("face").count > 0) {
    data = add_faces(ply.element("face"), scene.materials.size(), mesh);
  } else if (const PlyProperty* strips = ply.element("tristrips").find_list({"vertex_indices"})) {
    add_strips(*strips, mesh);
  }
  // Before any vertex is copied, so that the normals have no seams.
  make_unit_normals(mesh);
  split_seams(data, mesh);
  scene.meshes = split_by_material(std::move(mesh), data.materials);
  scene.roots.push_back({"mesh", std::vector<uint32_t>(scene.meshes.size())});
  std::iota(scene.roots[0].meshes.begin(), scene.roots[0].meshes.end(), 0);
  return scene;
}

}  // namespace vbake
