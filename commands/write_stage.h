// The last task of a job that nobody waits for, which writes the user's files.
#pragma once

#include "cluster/task_graph.h"

namespace vbake {

// The asset as a GLB in the work folder, so that a worker needs no other file.
std::string key_of_source(const Bytes& source);
Path source_file(const Path& work, const std::string& key);
void publish_source(const Path& work, const Bytes& source);

// It reads the source, and the results among `earlier`.
Stage plan_delivery(const Path& job_folder, const Stages& earlier, const Path& source,
                    const std::vector<Path>& files);

// Marks the job as done, and keeps the notes in the task's file and its log.
void finish_delivery(const Task& task, const std::vector<std::string>& notes);
std::vector<std::string> read_delivery_notes(const Path& job_folder);

}  // namespace vbake
