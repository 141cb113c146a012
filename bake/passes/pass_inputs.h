#pragma once

#include <memory>
#include <optional>

#include "bake/passes/bake_job.h"
#include "bake/passes/pass_file.h"
#include "bake/passes/resident_light.h"

namespace vbake {

// Names of the arrays in pass files.
namespace stored {

inline constexpr const char* kVertices = "vertices";
inline constexpr const char* kVertexSurfaces = "vertex_surfaces";
inline constexpr const char* kSurfaceParts = "surface_parts";
inline constexpr const char* kSamples = "samples";
inline constexpr const char* kFindings = "findings";
inline constexpr const char* kTurnedVertices = "turned_vertices";
inline constexpr const char* kSurveyScale = "survey_scale";
inline constexpr const char* kEyes = "eyes";
inline constexpr const char* kSeenPoints = "seen_points";
inline constexpr const char* kSeenAreas = "seen_areas";  // for the surface fit's blocks only
inline constexpr const char* kSignalSums = "signal_sums";
inline constexpr const char* kTriangles = "triangles";
inline constexpr const char* kTrianglePlans = "triangle_plans";
inline constexpr const char* kBlocks = "blocks";
inline constexpr const char* kCosts = "costs";
inline constexpr const char* kBlockTriangles = "block_triangles";
inline constexpr const char* kFitSums = "fit_sums";
inline constexpr const char* kPatchWeights = "patch_weights";
inline constexpr const char* kTrees = "trees";  // with a piece for each kernel::Casting
inline std::string light(uint32_t bounces) { return "light" + std::to_string(bounces); }
inline std::string links(uint32_t bounces) { return "links" + std::to_string(bounces); }
inline std::string targets(uint32_t bounces) { return "targets" + std::to_string(bounces); }

}  // namespace stored

void add_scene(PassWriter& file, const KernelScene& scene);
KernelScene read_scene(const PassReader& file, const kernel::Constants& constants);

// Adds a block's light of exactly `bounces` bounces to its rows. `file` is of the pass that
// completes it.
void add_block_light(const PassReader& file, uint32_t bounces, size_t block, size_t columns,
                     std::span<kernel::Vec4> rows);

// What earlier passes left in the work folder, read when first needed. Tasks in one process share
// an instance, so that shards do not each read the mesh and build its BVH again.
class PassInputs {
 public:
  // `opened` are the job's devices, or none. `runs_all_tasks` is for a job that has no other
  // process.
  PassInputs(BakeJob job, kernel::Devices opened, bool runs_all_tasks)
      : job_(std::move(job)), devices_(std::move(opened)), runs_all_tasks_(runs_all_tasks) {}
  PassInputs(const PassInputs&) = delete;
  PassInputs& operator=(const PassInputs&) = delete;
  ~PassInputs();

  const BakeJob& job() const { return job_; }
  bool runs_all_tasks() const { return runs_all_tasks_; }

  const PassReader& setup();

  // For the passes between setup and consolidate.
  PassReader open(Pass pass, uint32_t shard);
  PassWriter create(Pass pass, uint32_t shard);

  // Visits each of the pass's files that holds some of `blocks`, with the run that it holds.
  void for_each_file(Pass pass, Range blocks,
                     const std::function<void(const PassReader&, Range)>& visit);

  const BlockTable& block_table();
  Range blocks_of(uint32_t shard);

  // The job's devices, opened on first use.
  const kernel::Devices& devices();

  // Gives the scene to the job's first GPU, and returns that. keep_scene must follow.
  kernel::GpuDevice& gpu_for_survey(const KernelScene& scene);

  // Gives the scene to all devices. Returns where the light is to stay, or null if in files.
  ResidentLight* prepare_trace();

  // For any thread, after prepare_trace.
  std::vector<kernel::Patch> make_patches_of(uint32_t block,
                                             std::vector<kernel::Patch> reused) const;

  // The GPU's light, if it has all of `bounces` bounces. Otherwise drops it, and returns null.
  ResidentLight* resident_light(uint32_t bounces);

  // Whether the files of finished tasks lack light that later ones would need in order to run
  // again.
  bool are_files_incomplete() const {
    return has_emptied_files_ || (resident_ && resident_->has_only_copy());
  }

  // The light that arrives after exactly `bounces`, for all rows that links can end at.
  kernel::LightTable area_light(uint32_t bounces);

  // Adds the light of exactly `bounces` bounces to the rows of a run of blocks.
  void add_light(uint32_t bounces, Range blocks, std::span<kernel::Vec4> rows);

  // Frees the scene, which no pass after the trace needs.
  void forget_scene();

  // Frees the cached light tables, before a pass that needs none of them.
  void forget_light();

  // Frees what a MemoryFolder holds of the trace and the bounces, once all of that has been read.
  void forget_light_files();

  void count_host_seconds(double seconds) { host_seconds_ += seconds; }

  // Returns those of all GPUs since the last call.
  kernel::DeviceCounters take_counters();

  // Keeps the scene and BVH that setup built, so that the trace need not read them again.
  void keep_scene(KernelScene scene, std::unique_ptr<kernel::SceneBvh> bvh);

 private:
  void release_devices();

  BakeJob job_;
  kernel::Devices devices_;
  bool runs_all_tasks_;
  std::set<const kernel::Device*> with_world_;
  std::optional<ResidentLight> resident_;
  bool has_emptied_files_ = false;
  double host_seconds_ = 0;
  std::optional<PassReader> setup_;
  BlockTable table_;
  std::vector<Range> shards_;
  std::optional<KernelScene> scene_;
  std::unique_ptr<kernel::SceneBvh> bvh_;
  std::vector<TrianglePlan> plans_;
  std::map<uint32_t, kernel::LightTable> light_;
};

}  // namespace vbake
