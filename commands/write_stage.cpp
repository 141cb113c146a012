#include "commands/write_stage.h"

#include "cluster/lease.h"
#include "commands/spec_codec.h"

VBAKE_SPEC_FIELDS(vbake::Written, notes, ground_shadow);

namespace vbake {
namespace {

constexpr const char* kWritePass = "write";

}  // namespace

std::string key_of_source(const Bytes& source) { return Digest().add(source).hex(); }

void add_write_stage(Workload& workload, const std::string& source_key, const Bytes* source,
                     std::vector<Path> files, WriteFiles write) {
  const JobFolder& folder = workload.folder;
  const Path source_file = shard_file(folder.work() / source_key, "source", 0, 1);
  Stage stage{kWritePass};
  stage.run = [folder, source_file, write = std::move(write)](const Task& task,
                                                              const TaskProgress& /*progress*/) {
    const Written written = write(read_bytes_of_pass_file(source_file));
    for (const std::string& note : written.notes) folder.log(task.name, "note: " + note);
    write_bytes_as_pass_file(task.output, encode_spec(written));
    end_farm_lease(folder.path());
    return TaskCounts();
  };
  if (source != nullptr) {
    stage.publish = [source, source_file] {
      touch(source_file.parent_path());
      if (!is_intact_pass_file(source_file)) write_bytes_as_pass_file(source_file, *source);
    };
  }
  stage.add_tasks(1, folder.path());
  stage.inputs = {source_file};
  for (const Stage& before : workload.stages) {
    if (before.is_result) std::ranges::copy(before.outputs(), std::back_inserter(stage.inputs));
  }
  stage.output_files = std::move(files);
  stage.is_result = true;
  workload.stages.push_back(std::move(stage));
}

Written read_written(const Path& job_folder) {
  return decode_spec<Written>(read_bytes_of_pass_file(shard_file(job_folder, kWritePass, 0, 1)));
}

}  // namespace vbake
