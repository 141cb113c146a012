#pragma once

#include <memory>

#include "bake/passes/passes.h"
#include "cluster/task_graph.h"

namespace vbake {

// A bake, a cull or a batch, as the executors see it. A job is a workload with a folder.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual std::string kind() const = 0;
  virtual Path subject() const = 0;  // the file that it is about

  // All that another process needs to know of it, beside the work folder.
  virtual Bytes order() const = 0;

  virtual Stages stages(const Path& job_folder) const = 0;

  // Puts into the work folder what other processes need in order to run these.
  virtual void publish(const Stages& /*missing*/) {}

  // Returns the rays traced.
  virtual uint64_t run(const Task& task, const TaskProgress& progress) = 0;

  // Reads the result, once every task is done. May throw LostFile.
  virtual void collect() {}
};

// Each makes a workload again from its order.
std::unique_ptr<Workload> open_bake(const Bytes& order, const Path& work);
std::unique_ptr<Workload> open_cull(const Bytes& order, const Path& work);
std::unique_ptr<Workload> open_batch(const Bytes& order, const Path& work);

}  // namespace vbake
