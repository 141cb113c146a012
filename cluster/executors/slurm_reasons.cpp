// The reasons are those of squeue's manual and of Slurm's page "Job Reason Codes".
#include "cluster/executors/slurm_reasons.h"

#include <algorithm>
#include <set>

namespace vbake {
namespace {

bool has_any(const std::string& text, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(
      parts, [&](const char* part) { return text.find(part) != std::string::npos; });
}

// A limit for each job or node stays exceeded. One for a user, an account or a group is freed as
// other jobs end.
bool is_limit_on_request(const std::string& reason) {
  return reason.starts_with("QOSMin") ||
         ((reason.starts_with("QOSMax") || reason.starts_with("AssocMax")) &&
          has_any(reason, {"PerJob", "PerNode"}));
}

}  // namespace

// ReqNodeNotAvail and PartitionNodeLimit can both mean no more than nodes that are down for now.
SlurmHindrance judge_reason(const std::string& reason) {
  static const std::set<std::string> ordinary{
      "Cleaning", "Dependency", "DependencyNeverSatisfied", "JobArrayTaskLimit", "Priority",
      "Prolog",   "Resources"};
  static const std::set<std::string> lasting{
      "AccountNotAllowed", "BadConstraints",  "InvalidAccount",     "InvalidQOS",
      "MaxMemPerLimit",    "PartitionConfig", "PartitionTimeLimit", "QOSNotAllowed"};
  if (reason == "None" || reason == "WaitingForScheduling") return SlurmHindrance::kUnknown;
  if (ordinary.contains(reason)) return SlurmHindrance::kNone;
  return lasting.contains(reason) || is_limit_on_request(reason) ? SlurmHindrance::kLasting
                                                                 : SlurmHindrance::kPassing;
}

SbatchRefusal judge_refusal(const std::string& message) {
  if (has_any(message, {"QOSMaxSubmitJobPerUserLimit", "AssocMaxSubmitJobLimit"}))
    return SbatchRefusal::kUserLimit;
  if (has_any(message, {"Unable to contact slurm controller", "Socket timed out"}))
    return SbatchRefusal::kNoAnswer;
  if (has_any(message, {"Job dependency problem"})) return SbatchRefusal::kDependency;
  // At MaxJobCount, sbatch itself sleeps and retries for two minutes before it fails.
  if (has_any(message, {"GrpSubmitJobsLimit", "MaxSubmitJobsPerAccount", "sleeping and retrying"}))
    return SbatchRefusal::kSharedLimit;
  return SbatchRefusal::kLasting;
}

}  // namespace vbake
