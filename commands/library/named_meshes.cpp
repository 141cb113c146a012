#include "commands/library/named_meshes.h"

#include <algorithm>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "bake/settings/value.h"
#include "io/json_text.h"

namespace vbake {
namespace {

// NaN is within no range.
template <class Numbers>
bool are_all_within(const Numbers& numbers, double low, double high) {
  return std::ranges::all_of(numbers, [=](double x) { return x >= low && x <= high; });
}

void validate_mesh(const library::NamedMesh& mesh) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const size_t numbers = mesh.positions.size();
  if (numbers == 0 || numbers % 3 != 0) reject("it needs three numbers for each position");
  if (mesh.indices.empty() || mesh.indices.size() % 3 != 0)
    reject("it needs at least one triangle, and three indices for each");
  if (!mesh.normals.empty() && mesh.normals.size() != numbers)
    reject("it needs as many normals as positions, or none");
  if (!mesh.colors.empty() && mesh.colors.size() != numbers)
    reject("it needs as many colours as positions, or none");
  if (!are_all_within(mesh.positions, -kLargest, kLargest)) reject("a position is NaN or infinite");
  if (!are_all_within(mesh.normals, -kLargest, kLargest)) reject("a normal is NaN or infinite");
  if (const uint32_t last = std::ranges::max(mesh.indices); last >= numbers / 3)
    reject("a triangle has the index {}, and there are only {} vertices", last, numbers / 3);
  if (!are_all_within(mesh.colors, 0, 1)) reject("its colours must be from 0 to 1");
  if (!are_all_within(mesh.albedo, 0, 1)) reject("its albedo must be from 0 to 1");
  if (!are_all_within(mesh.emission, 0, kMaxRadiance))
    reject("its emission must be from 0 to {:g}", kMaxRadiance);
}

ImportedMesh copy_mesh(const library::NamedMesh& mesh, const std::string& name, uint32_t material) {
  ImportedMesh copy{name, material};
  copy.corners.assign(mesh.indices.begin(), mesh.indices.end());
  if (!mesh.colors.empty()) copy.color_sets.emplace_back();
  for (size_t i = 0; i < mesh.positions.size(); i += 3) {
    copy.positions.emplace_back(mesh.positions[i], mesh.positions[i + 1], mesh.positions[i + 2]);
    if (!mesh.normals.empty())
      copy.normals.emplace_back(mesh.normals[i], mesh.normals[i + 1], mesh.normals[i + 2]);
    if (mesh.colors.empty()) continue;
    const glm::vec3 linear(mesh.colors[i], mesh.colors[i + 1], mesh.colors[i + 2]);
    copy.color_sets[0].emplace_back(glm::convertLinearToSRGB(linear), 1);
  }
  return copy;
}

}  // namespace

ImportedScene import_named_meshes(std::span<const library::NamedMesh> meshes) {
  if (meshes.empty()) reject("there is no mesh to bake");
  ImportedScene scene;
  for (const library::NamedMesh& mesh : meshes) {
    const auto index = static_cast<uint32_t>(scene.meshes.size());
    const std::string name = mesh.name.empty() ? fmt::format("mesh {}", index) : mesh.name;
    with_error_context(name, [&] { validate_mesh(mesh); });
    scene.meshes.push_back(copy_mesh(mesh, name, index));
    scene.materials.push_back({.name = name,
                               .color = glm::make_vec3(mesh.albedo.data()),
                               .emission = glm::make_vec3(mesh.emission.data())});
    scene.roots.push_back({name, {index}});
  }
  return scene;
}

}  // namespace vbake
