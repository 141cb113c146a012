// An asset of any format, held as glTF.
#pragma once

#include <optional>

#include "io/files.h"
#include "io/scene.h"

namespace vbake {

// Moves the nodes that match `path`, with all below them. Vectors are in world space.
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
};

struct LoadOptions {
  std::optional<Path> root;  // the files that it refers to must lie under this, or its own folder
  AssetState state;
  bool z_up = false;           // these two are for formats other than glTF
  double crease_degrees = 30;  // faces that meet more sharply get separate normals
};

struct Asset {
  Scene scene;
  Bytes glb;  // the source with its buffers and images inside, and without any earlier bake
  std::vector<Path> files{};  // that it refers to
};

bool is_gltf_file(const Path& path);

// Reads .gltf, .glb, .obj, .ply, .stl or .fbx. Throws BadInput.
Asset load_asset(const Path& path, const LoadOptions& options = {});

// From an Asset's `glb`.
Asset reload_asset(const Bytes& glb, const AssetState& state);

}  // namespace vbake
