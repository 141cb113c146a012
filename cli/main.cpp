#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>

#include "bake/version.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "commands/flags/config_file.h"
#include "commands/flags/config_keys.h"
#include "io/bad_input.h"
#include "io/library_versions.h"
#include "kernels/bvh/scene_bvh.h"

namespace vbake::cli {
namespace {

// CLI11 would show a switch as --json{true},--no-json{false}.
struct HelpFormatter : CLI::Formatter {
  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    if (option->get_fnames().empty()) return Formatter::make_option_name(option, is_positional);
    return fmt::format("--{0},--no-{0}", option->get_single_name());
  }
};

void declare(CLI::App& parser, const Flag& flag) {
  if (flag.syntax == Syntax::kTables) return;
  if (flag.syntax == Syntax::kSwitch) {
    parser.add_flag(fmt::format("--{0}{{true}},--no-{0}{{false}}", flag.name))
        ->description(flag.help)
        ->take_last();
    return;
  }
  const std::string letter = flag.letter != 0 ? fmt::format("-{},", flag.letter) : "";
  CLI::Option* option = parser.add_option(letter + long_name(flag))
                            ->description(flag.help)
                            ->type_name(flag.placeholder);
  if (is_repeatable(flag.syntax)) {
    option->take_all();
  } else if (flag.syntax == Syntax::kList) {
    option->join(',');
  } else if (flag.syntax != Syntax::kOperand) {
    option->take_last();
  }
}

int run_command(const Command& command, const CLI::App& parser) {
  std::set<std::string> ignored;
  for (const Flag& flag : command.flags) {
    if (flag.syntax == Syntax::kTables) continue;
    for (const std::string& text : parser.get_option(long_name(flag))->reduced_results()) {
      if (flag.syntax == Syntax::kPath && parser.count(long_name(flag)) > 1)
        reject("{} takes one path, and is given several", long_name(flag));
      give_flag(flag, text, ignored);
    }
  }
  const bool has_config = command.takes_config && parser.count("--config") > 0;
  if (has_config || command.read_own_config) ignored.merge(keys_of_other_commands(command.flags));
  if (has_config)
    apply_config(parser.get_option("--config")->as<std::string>(), command.flags, ignored);
  if (command.read_own_config) command.read_own_config(ignored);
  return command.run();
}

std::string describe_versions() {
  std::string text = fmt::format("vbake {} (method {})\nEmbree {}", version(),
                                 method_version().substr(0, 8), kernel::embree_version());
  for (const auto& [library, number] : file_library_versions())
    text += fmt::format("\n{} {}", library, number);
  return text + fmt::format("\nHighway {}\nCLI11 {}", kernel::highway_version(), CLI11_VERSION);
}

int run(int argc, char** argv) {
  CLI::App app("Bakes occlusion and multi-bounce light into the vertices of a mesh.", "vbake");
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", describe_versions);
  app.footer(
      "Example:\n  vbake bake car.glb -o car.h5 -o car.png --ground\n\n`vbake COMMAND --help` "
      "lists its flags.");
  app.require_subcommand(0, 1);
  const std::vector<Command> commands{
      bake_command(),    check_command(),  cull_command(),   export_command(), relight_command(),
      render_command(),  report_command(), diff_command(),   info_command(),   batch_command(),
      plan_command(),    task_command(),   status_command(), gc_command(),     bench_command(),
      devices_command(), demo_command()};
  for (const Command& command : commands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary)
                            ->footer("Example:\n  " + command.example);
    for (const Flag& flag : command.flags) declare(parser, flag);
    if (command.takes_config) {
      parser.add_option("--config")->description(kConfigHelp)->type_name("FILE.toml");
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& problem) {
    reject("{} (see --help)", problem.what());
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name))
      return run_command(command, *app.get_subcommand(command.name));
  }
  reject("name a subcommand\n\n{}", app.help());
}

int fail(const char* cause, int status) {
  static_cast<void>(std::fprintf(stderr, "vbake: error: %s\n", cause));
  return status;
}

}  // namespace
}  // namespace vbake::cli

int main(int argc, char** argv) {
  using namespace vbake::cli;
  // Past a limit on file size, a write should fail like any other rather than end the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // vbake has one stream on a GPU, and CUDA starts sooner with one queue than with its usual eight.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  try {
    const int status = run(argc, argv);
    return std::fflush(stdout) == 0 ? status : fail("cannot write to stdout", kMachineFailed);
  } catch (const vbake::BadInput& problem) {
    return fail(problem.what(), kBadInput);
  } catch (const Interrupted& interrupted) {
    // Dying of the signal tells a calling shell to stop too.
    static_cast<void>(std::raise(interrupted.signal));
    return kMachineFailed;
  } catch (const std::bad_alloc&) {
    return fail("out of memory", kMachineFailed);
  } catch (const std::exception& problem) {
    return fail(problem.what(), kMachineFailed);
  }
}
