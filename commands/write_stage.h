// The write task: the last task of a detached or planned job, which writes the user's files. It
// reads the asset from a GLB in the work folder, the source, so that a worker needs no other file.
#pragma once

#include "cluster/workload.h"

namespace vbake {

struct Written {
  std::vector<std::string> notes;
  std::optional<Bounds> ground_shadow{};  // the rectangle that the ground shadow covers
};

std::string key_of_source(const Bytes& source);

// Writes the user's files from the source and the job's results.
using WriteFiles = std::function<Written(const Bytes& source)>;

// `source` must outlive the workload. It is null in a worker.
void add_write_stage(Workload& workload, const std::string& source_key, const Bytes* source,
                     std::vector<Path> files, WriteFiles write);

// What a job's write task has reported.
Written read_written(const Path& job_folder);

}  // namespace vbake
