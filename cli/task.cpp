#include <memory>

#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/print.h"
#include "commands/task.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct TaskFlags {
  Path job;
  std::string name;
  uint32_t threads = 0;
  bool stays = false;
  bool json = false;
};

int run(const TaskFlags& flags) {
  if (flags.name.empty()) reject("name a job's folder and a task, as `vbake plan` lists them");
  defer_interrupts();
  const TaskRecord record = run_task(flags.job, {flags.name, flags.threads}, flags.stays,
                                     [](double) { throw_if_interrupted(); });
  if (flags.json)
    print_json({{"task", flags.name},
                {"reused", record.spans.empty()},
                {"rays", record.rays},
                {"seconds", record.seconds()}});
  return 0;
}

}  // namespace

Command task_command() {
  const auto state = std::make_shared<TaskFlags>();
  return {"task",
          "Run one task of a planned job, unless its file is there",
          "vbake task /farm/vbake/jobs/HASH trace-0003-of-0016",
          {{"job", Syntax::kOperand, "DIR", "The job's folder, inside the work folder",
            [state](Text t) { state->job = t; }},
           {"name", Syntax::kOperand, "TASK", "The task", [state](Text t) { state->name = t; }},
           count_flag("threads", "Threads; 0 is one for each processor ({})", state->threads),
           switch_flag("stay", "For --executor local: then run the tasks that it hands out",
                       state->stays),
           switch_flag("json", "Print what it did as one JSON object", state->json)},
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
