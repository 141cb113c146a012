#include "commands/write_stage.h"

#include "cluster/heartbeat.h"
#include "cluster/job_folder.h"
#include "commands/spec_codec.h"
#include "io/hash.h"

namespace vbake {

std::string key_of_source(const Bytes& source) { return Digest().add(source).hex(); }

Path source_file(const Path& work, const std::string& key) {
  return work / key / (shard_name("source", 0, 1) + ".h5");
}

void publish_source(const Path& work, const Bytes& source) {
  const Path path = source_file(work, key_of_source(source));
  touch(path.parent_path());
  if (!is_whole_pass_file(path)) write_bytes_as_pass_file(path, source);
}

Stage plan_delivery(const Path& job_folder, const Stages& earlier, const Path& source,
                    const std::vector<Path>& files) {
  Stage stage{"write"};
  stage.add_tasks(1, job_folder);
  stage.inputs = {source};
  for (const Stage& before : earlier) {
    if (before.is_result) std::ranges::copy(before.outputs(), std::back_inserter(stage.inputs));
  }
  stage.output_files = files;
  stage.is_result = true;
  return stage;
}

void finish_delivery(const Task& task, const std::vector<std::string>& notes) {
  const JobFolder folder(task.output.parent_path());
  for (const std::string& note : notes) folder.log(task.name, "note: " + note);
  write_bytes_as_pass_file(task.output, encode_order(notes));
  end_farm_lease(folder.path());
}

std::vector<std::string> read_delivery_notes(const Path& job_folder) {
  const Path file = plan_delivery(job_folder, {}, {}, {}).tasks[0].output;
  return decode_order<std::vector<std::string>>(read_bytes_of_pass_file(file));
}

}  // namespace vbake
