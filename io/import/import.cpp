#include "io/import/import.h"

#include <glm/gtc/matrix_transform.hpp>

#include "io/import/convert.h"
#include "io/import/join_vertices.h"
#include "io/import/readers.h"
#include "io/import/smooth_normals.h"
#include "io/import/triangulate.h"
#include "io/import/words.h"

namespace vbake {
namespace {

// glTF stores vertices as floats, and nodes as text. So map coordinates go into the nodes, which
// must all be roots without a matrix. All meshes share the origin, so that their seams stay closed.
void move_origin_to_nodes(ImportedScene& scene) {
  std::optional<Bounds> bounds;
  for (const ImportedMesh& mesh : scene.meshes) {
    for (const uint32_t vertex : mesh.corners) {
      const glm::dvec3 p = mesh.positions[vertex];
      bounds = bounds ? Bounds{glm::min(bounds->low, p), glm::max(bounds->high, p)} : Bounds{p, p};
    }
  }
  if (!bounds || !std::isnormal(bounds->diagonal()) || !bounds->is_far_for_floats()) return;
  const double step = std::exp2(std::floor(std::log2(bounds->diagonal())));
  const glm::dvec3 origin = glm::round(bounds->centre() / step) * step;
  for (ImportedMesh& mesh : scene.meshes) {
    for (glm::dvec3& position : mesh.positions) position -= origin;
  }
  for (ImportedNode& root : scene.roots) root.matrix = glm::translate(root.matrix, origin);
}

void place_roots(ImportedScene& scene, const LoadOptions& options) {
  glm::dmat3 placement = scene.to_gltf_axes;
  // --up z overrules a file that declares Y, and is not needed for one that declares otherwise.
  if (options.z_up && placement[1][1] == 1) placement = {1, 0, 0, 0, 0, -1, 0, 1, 0};
  for (ImportedNode& root : scene.roots)
    root.matrix = glm::dmat4(placement * options.scale) * root.matrix;
}

ImportedScene read_imported(const Path& path, const Bytes& bytes, const AssetFolder& folder,
                            std::vector<std::string>& notes) {
  const std::string extension = extension_of(path);
  if (extension == ".stl" && is_binary_stl(bytes))
    return read_with_assimp(as_text(bytes), extension, notes);
  const std::string_view file = text_without_mark(bytes);
  if (file.empty()) reject("the file is empty");
  if (extension == ".fbx") return read_with_assimp(file, extension, notes);
  if (extension == ".stl") return read_text_stl(file, notes);
  return extension == ".ply" ? read_ply(file) : read_obj(file, path.stem(), folder, notes);
}

}  // namespace

gltf::Document import_document(const Path& path, const Bytes& bytes, const LoadOptions& options,
                               const AssetFolder& folder, std::vector<std::string>& notes) {
  ImportedScene scene = read_imported(path, bytes, folder, notes);
  if (!is_read_as_floats(path, bytes)) move_origin_to_nodes(scene);
  place_roots(scene, options);
  for (ImportedMesh& mesh : scene.meshes) {
    // A PLY keeps its vertices, so none can be split at a crease.
    if (extension_of(path) == ".ply") break;
    triangulate(mesh);
    add_smooth_normals(mesh, options.crease_degrees);
    join_vertices(mesh);
    make_unit_normals(mesh);
  }
  return convert_scene(scene, folder, notes);
}

gltf::Document import_meshes(ImportedScene scene, const LoadOptions& options,
                             std::vector<std::string>& notes) {
  move_origin_to_nodes(scene);
  place_roots(scene, options);
  std::ranges::for_each(scene.meshes, make_unit_normals);
  return convert_scene(scene, AssetFolder({}, {}), notes);
}

bool is_read_as_floats(const Path& path, const Bytes& bytes) {
  return extension_of(path) == ".fbx" || (extension_of(path) == ".stl" && is_binary_stl(bytes));
}

void note_rounded_positions(Scene& scene) {
  constexpr double kVisibleShare = 1e-4;
  const Bounds bounds = measure_bounds(scene);
  if (bounds.float_rounding() < kVisibleShare * bounds.diagonal()) return;
  scene.notes.push_back(
      fmt::format("it lies so far from the origin that its positions, read as 32-bit floats, may "
                  "be off by {:.1g}; move it nearer, or save it as OBJ or PLY",
                  bounds.float_rounding()));
}

}  // namespace vbake
