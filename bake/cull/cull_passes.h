// The cull pass, in shards, and collate, which joins them.
#pragma once

#include "bake/cull/view_culler.h"
#include "bake/cull/visibility_tracer.h"
#include "bake/passes/passes.h"

namespace vbake {

inline constexpr const char* kCullPass = "cull";
inline constexpr const char* kCollatePass = "collate";

// What is found with rays, beside the parts that each view keeps.
struct RayVisibility {
  bool vertices = false;
  bool triangles = false;
};

struct CullJob {
  CullSettings settings;
  kernel::Isa isa = kernel::Isa::kBaseline;
  Path work;
  Path scratch;
  uint32_t shards = 1;
  Ingredients scene;  // of digest_cull_scene
  RayVisibility wanted;
  bool orbits = false;  // then triangles are marked as seen from anywhere outside

  Ingredients ingredients_of(const std::string& pass) const;
  Path shard_file(uint32_t shard) const;
  Path result_file() const;
  Path scene_file() const;
};

Ingredients digest_cull_scene(const CullScene& scene);
void write_cull_scene(const Path& path, const CullScene& scene);
CullScene read_cull_scene(const Path& path);

struct ViewCounts {
  uint32_t visible = 0;
  uint32_t outside = 0;
  uint32_t occluded = 0;
};

struct Culled {
  std::vector<ViewCounts> views;
  std::vector<uint32_t> visible;        // the parts that each view keeps, one view after another
  std::vector<uint32_t> vertex_counts;  // these two are empty unless the job asks for them
  std::vector<uint8_t> seen_triangles;

  VertexArray visibility() const;
  std::vector<PartNoise> visibility_noise() const;
};

// Shards that run in one process share one of these, and so its trees.
class CullPass {
 public:
  // Both must outlive it.
  CullPass(const CullJob& job, const CullScene& scene);

  // Returns the rays traced.
  uint64_t run(uint32_t shard, const TaskProgress& progress);

 private:
  void cull_views(std::span<const CameraView> views, Culled& culled, const TaskProgress& progress);
  void mark_triangles(std::span<const CameraView> views, uint32_t shard,
                      const TaskProgress& progress);

  const CullJob& job_;
  const CullScene& scene_;
  ViewCuller culler_;
  std::unique_ptr<VisibilityTracer> tracer_;
};

void run_collate(const CullJob& job);

// Of a shard's file, or of the result's.
Culled read_culled(const Path& path);

}  // namespace vbake
