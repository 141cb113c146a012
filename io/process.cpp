#include "io/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <thread>

#include "io/descriptor.h"

namespace vbake {
namespace {

constexpr int kKillAfterCentiseconds = 300;

std::vector<char*> to_argv(const Argv& words) {
  std::vector<char*> argv;
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

std::string take_glib_text(char* text) {
  std::string copy = text;
  g_free(text);
  return copy;
}

[[noreturn]] void throw_glib_problem(GError* problem) {
  const std::string cause = problem->message;
  g_error_free(problem);
  throw std::runtime_error(cause);
}

// A launcher may leave SIGCHLD ignored, and the system then discards every child's exit status.
void keep_exit_statuses() {
  struct sigaction action {};
  sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler == SIG_IGN) static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
}

}  // namespace

std::string to_shell_line(const Argv& words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    line += take_glib_text(g_shell_quote(word.c_str()));
  }
  return line;
}

std::string host_name() { return g_get_host_name(); }

Path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

ProcessResult run_and_wait(const Argv& words) {
  keep_exit_statuses();
  char* out = nullptr;
  char* err = nullptr;
  int status = 0;
  GError* problem = nullptr;
  const auto leave_group = [](void*) { setpgid(0, 0); };
  if (g_spawn_sync(nullptr, to_argv(words).data(), nullptr, G_SPAWN_SEARCH_PATH, leave_group,
                   nullptr, &out, &err, &status, &problem) == 0)
    throw_glib_problem(problem);
  return {status == 0, take_glib_text(out), take_glib_text(g_strstrip(err))};
}

Process::Process(const Argv& words, const Path& log) {
  keep_exit_statuses();
  const Descriptor file(open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file < 0) fail_to_write(log, last_error());
  GError* problem = nullptr;
  const auto die_with_parent = [](void*) { prctl(PR_SET_PDEATHSIG, SIGTERM); };
  const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD);
  g_spawn_async_with_fds(nullptr, to_argv(words).data(), nullptr, flags, die_with_parent, nullptr,
                         &id_, -1, file, file, &problem);
  if (problem != nullptr) throw_glib_problem(problem);
}

// The child gets a moment before SIGKILL to remove the file that it was writing.
Process::~Process() {
  ask_to_stop();
  for (int wait = 0; id_ != 0 && waitpid(id_, nullptr, WNOHANG) == 0; ++wait) {
    if (wait == kKillAfterCentiseconds) kill(id_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::optional<std::string> Process::poll() {
  if (id_ == 0) throw std::logic_error("a process was polled after it had ended");
  int status = 0;
  const pid_t ended = waitpid(id_, &status, WNOHANG);
  if (ended == 0) return {};
  id_ = 0;
  if (ended < 0) return "its exit status is lost: " + std::generic_category().message(errno);
  if (WIFSIGNALED(status))
    return fmt::format("ended by signal {} ({})", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
  return status == 0 ? "" : fmt::format("exit status {}", WEXITSTATUS(status));
}

void Process::ask_to_stop() const {
  if (id_ != 0) kill(id_, SIGTERM);
}

}  // namespace vbake
