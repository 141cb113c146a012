// A bake as a workload: its passes, a cull for `visibility`, and a write task if it is handed over.
#pragma once

#include "bake/cull/cull_job.h"
#include "bake/vertex_data.h"
#include "cluster/execution.h"
#include "cluster/workload.h"
#include "commands/bake_request.h"

namespace vbake {

inline constexpr const char* kBakeKind = "bake";

// The scenes that a bake's passes read.
struct PreparedScene {
  KernelScene traced;
  std::optional<CullScene> culled;  // only if visibility is asked for
};

// `space` is as for prepare_scene. Throws BadInput.
PreparedScene prepare_bake(const Scene& asset, const Settings& settings,
                           const std::optional<KernelSpace>& space = {});

struct BakeSpec {
  Path subject;
  BakeJob job;
  std::optional<CullJob> cull{};

  // Set only for a detached or planned job, whose write task writes the user's files.
  std::optional<BakeRequest> to_write{};
  std::string source_key{};
  Path refinement{};  // the refine pass's file, if there is one, relative to the work folder

  // The devices complete the result's key. If that result is in the work folder, the job takes it
  // in the shards that it has.
  void settle_devices(const DeviceChoice& devices);

  void add_write_task(const BakeRequest& request, const Bytes& source);
};

// Leaves the job's devices to the caller.
BakeSpec plan_bake(const Path& subject, const PreparedScene& scene, const Settings& settings,
                   const JobPaths& paths, const RunOptions& options);

// `scene` must outlive the workload. So must `source`, the asset as a GLB, which only a write task
// needs. `opened` is as for BakePasses.
Workload make_bake_workload(const BakeSpec& spec, const PreparedScene& scene,
                            kernel::Devices opened, const Bytes* source = nullptr);

// Rebuilds the workload in a worker.
Workload open_bake_workload(const JobSpec& stored, const Path& work);

// What a result's provenance says of the result that it is an update of.
struct UpdateRecord {
  std::string file;
  std::string created;
  std::string values;    // a hash of its outputs
  uint32_t updates = 1;  // since the last fresh bake, this one included
  double share = 0;      // of the vertices, that were baked again
};

// What a finished bake has computed, and how.
struct Bake {
  VertexData data;
  NoiseData noise;
  DeviceChoice devices;
  kernel::Isa isa = kernel::Isa::kBaseline;
  std::vector<std::string> notes{};  // for the user, such as which parts baked nearly black
  Execution execution{};
  UpdateBasis basis{};
  std::vector<float> sun_light{};  // as in a Result
  std::optional<UpdateRecord> update{};

  // Moves the dataset of kSunGroup, if there is one, to `sun_light`.
  void set_sun_apart();
};

// Reads the files of the last passes, and leaves `execution` empty. May throw LostFile.
Bake read_bake(const BakeSpec& spec, const KernelScene& scene);

}  // namespace vbake
