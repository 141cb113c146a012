// The sharded cull pass, and the collate pass, which joins the shards.
#pragma once

#include "bake/cull/cull_job.h"
#include "bake/cull/view_culler.h"
#include "bake/cull/visibility_tracer.h"
#include "bake/passes/passes.h"
#include "bake/vertex_data.h"

namespace vbake {

struct ViewCounts {
  uint32_t visible = 0;
  uint32_t outside = 0;
  uint32_t occluded = 0;
};

struct Culled {
  std::vector<ViewCounts> views;
  std::vector<uint32_t> visible;  // the parts that each view keeps, one view after another
  // How many views see each vertex, and whether each triangle is seen. Each array is empty unless
  // the job asks for it.
  std::vector<uint32_t> vertex_counts;
  std::vector<uint8_t> seen_triangles;

  VertexArray visibility() const;
  std::vector<PartNoise> visibility_noise() const;
};

class ShardCuller;

// Runs the passes of one job. Shards in one process share an instance, and so share its BVHs.
class CullPasses {
 public:
  // `scene` must outlive this object. If `scene` is null, the job's scene file is read instead.
  CullPasses(CullJob job, const CullScene* scene);
  ~CullPasses();

  // Writes the job's scene file, for shards that run in other processes.
  void publish_scene() const;

  // Returns the rays traced.
  uint64_t run_cull(uint32_t shard, const TaskProgress& progress);

  void run_collate();

 private:
  CullJob job_;
  const CullScene* scene_;
  std::optional<CullScene> read_scene_;
  std::unique_ptr<ShardCuller> culler_;
};

// Reads a shard's file, or the collated file.
Culled read_culled(const Path& path);

}  // namespace vbake
