// An asset of any format, held as glTF.
#pragma once

#include <optional>

#include "io/files.h"
#include "io/scene.h"

namespace vbake {

struct ImportedScene;

// Moves the nodes that match `path`, and their descendants. Vectors are in world space.
struct Pose {
  std::string path;
  glm::dvec3 axis{0, 1, 0};
  double degrees = 0;
  std::optional<glm::dvec3> pivot;  // the node's origin unless given
  glm::dvec3 translation{0};
};

// Which state of the asset is flattened. A choice is a name or an index; empty is the default.
struct AssetState {
  std::string scene;
  std::string variant;
  std::string animation;
  std::optional<double> time;  // in seconds; 0 if only an animation is chosen
  std::vector<Pose> poses;

  bool is_animated() const { return time || !animation.empty(); }
};

struct LoadOptions {
  // Files that the asset refers to must lie under this folder; by default, the asset's own.
  std::optional<Path> root;
  AssetState state;
  // The rest apply only to formats other than glTF.
  bool z_up = false;
  double scale = 1;
  double crease_degrees = 30;  // faces that meet more sharply get separate normals
};

struct Asset {
  Scene scene;
  Bytes glb;  // the source with its buffers and images inside, and without any earlier bake or new
              // vertices
  std::vector<Path> files{};  // the external files that the asset refers to
  AssetState state{};         // that of `scene`
};

bool is_gltf_file(const Path& path);

// Whether the file's format says how long its units are.
bool states_units(const Path& path);

// Reads .gltf, .glb, .obj, .ply, .stl or .fbx. Throws BadInput.
Asset load_asset(const Path& path, const LoadOptions& options = {});

// The same for meshes of triangles that are in memory. Their vertices stay in order.
Asset load_meshes(const ImportedScene& meshes, const LoadOptions& options);

// Rebuilds an asset from an Asset's `glb`, flattened in `state`.
Asset reload_asset(const Bytes& glb, const AssetState& state);

}  // namespace vbake
