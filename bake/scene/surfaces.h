#pragma once

#include <map>

#include "bake/scene/closed_volume.h"
#include "bake/scene/mesh.h"

namespace vbake {

// Adds surfaces to a mesh as its triangles need them, with the textures that affect the light.
class SurfaceTable {
 public:
  SurfaceTable(const Scene& scene, size_t own_parts, const Roles& roles, const KernelSpace& space,
               Mesh& mesh)
      : scene_(scene), own_parts_(own_parts), roles_(roles), space_(space), mesh_(mesh) {}

  uint32_t index_of(uint32_t part, uint32_t wheel);

 private:
  kernel::Surface make_surface(uint32_t part, uint32_t wheel);
  void set_transmission(uint32_t part, const Material& material, kernel::Surface& surface) const;
  uint32_t add_texture(const Texture& texture);

  const Scene& scene_;
  size_t own_parts_;
  const Roles& roles_;
  const KernelSpace& space_;
  Mesh& mesh_;
  std::vector<bool> closed_volumes_ = find_closed_volumes(scene_);  // by part
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> indices_;
  std::map<uint32_t, uint32_t> first_texels_;  // by image
};

}  // namespace vbake
