#pragma once

#include "cluster/device_choice.h"
#include "cluster/pass_stages.h"
#include "cluster/workload.h"
#include "commands/bake_request.h"

namespace vbake {

// For a last task that writes the outputs. The asset is in the work folder.
struct Delivery {
  BakeRequest request;
  std::string source_key;
};

struct BakeOrder {
  Path subject;
  BakeJob job;
  DeviceChoice devices;
  std::optional<CullJob> cull;
  std::optional<Delivery> delivery;
};

// All that a bake's outputs depend on.
struct PreparedScene {
  KernelScene lit;
  std::optional<CullScene> viewed;  // for visibility
};

// Throws BadInput.
PreparedScene prepare_bake(const Scene& asset, const Settings& settings);

// A rough guess, for choosing shards.
double guess_core_seconds(const KernelScene& scene, const Settings& settings);

class BakeWorkload : public Workload {
 public:
  // `scene` must outlive it.
  BakeWorkload(const PreparedScene& scene, const Settings& settings, const WorkFolders& folders,
               const RunOptions& options, const Path& subject);
  explicit BakeWorkload(BakeOrder order);

  // `source` must outlive it.
  void add_delivery(const BakeRequest& request, const Bytes& source);

  const DeviceChoice& devices() const { return order_.devices; }
  Consolidated& result() { return result_; }

  std::string kind() const override { return "bake"; }
  Path subject() const override { return order_.subject; }
  Bytes order() const override;
  Stages stages(const Path& job_folder) const override;
  void publish(const Stages& missing) override;
  uint64_t run(const Task& task, const TaskProgress& progress) override;
  void collect() override;

 private:
  Stage plan_stage(Pass pass, const Stages& earlier) const;

  uint64_t run_pass(Pass pass, uint32_t shard, const TaskProgress& progress);
  Consolidated read_result() const;
  void deliver(const Task& task) const;

  BakeOrder order_;
  const KernelScene* scene_ = nullptr;  // these two, in the process that loaded the asset
  const Bytes* source_ = nullptr;
  std::optional<PassInputs> inputs_;
  std::optional<CullStages> cull_;
  Consolidated result_;
};

}  // namespace vbake
