// What Slurm's reasons for not starting a job, and sbatch's for not taking one, mean for a bake.
#pragma once

#include <string>

namespace vbake {

enum class SlurmHindrance {
  kNone,     // the job runs, or waits its turn
  kUnknown,  // the scheduler has not looked at it yet
  kPassing,  // it may start later, perhaps once somebody acts: a hold, or a partition that is down
  kLasting,  // the job asks for what it is not allowed
};

// `reason` is squeue's, for a pending job.
SlurmHindrance judge_reason(const std::string& reason);

enum class SbatchRefusal {
  kLasting,
  kUserLimit,    // the user has as many jobs in the queue as are allowed
  kSharedLimit,  // a group has, or the whole cluster
  kNoAnswer,
  kDependency,  // the job would wait for one that Slurm does not know
};

// `message` is what sbatch printed.
SbatchRefusal judge_refusal(const std::string& message);

}  // namespace vbake
