// Samples the surfaces that an edit has added, removed or given another look.
#pragma once

#include "bake/update/edit.h"

namespace vbake {

// What a point of a surface does to light. The default is that of empty space.
struct Response {
  glm::vec3 passed{1};
  glm::vec3 reflected{0};
  glm::vec3 scattered_through{0};
  glm::vec3 emitted{0};
  uint32_t group = 0;

  bool operator==(const Response& other) const = default;
};

// `index` is a triangle's, or VB_NONE.
Response respond(const kernel::World& world, uint32_t index, kernel::Vec3 at);

// A point of a surface that one scene has, or both.
struct EditedPoint {
  uint32_t old_triangle = VB_NONE;
  uint32_t new_triangle = VB_NONE;
  kernel::Vec3 at{};
  float area = 0;  // that it stands for
  // Whether it bounds a volume that has come or gone, which may absorb all that it lets through.
  bool absorbs = false;
};

// About `count` points where the response has changed, in a list for each surface of each scene.
std::vector<std::vector<EditedPoint>> choose_edited_points(const KernelScene& before,
                                                           const KernelScene& after,
                                                           const MeshTwins& twins, const Edit& edit,
                                                           uint32_t count);

}  // namespace vbake
