#include "io/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace vbake {
namespace {

constexpr int kKillAfterMilliseconds = 3000;
constexpr size_t kLongestMessage = 1024;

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

Descriptor open_log(const Path& log) {
  Descriptor file(open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file < 0) fail_to_write(log, last_error());
  return file;
}

void send_message(int socket, std::string_view message) {
  send(socket, message.data(), message.size(), MSG_NOSIGNAL);
}

std::optional<std::string> receive_message(int socket, int flags) {
  std::array<char, kLongestMessage> message{};
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket, message.data(), message.size(), flags));
  if (size <= 0) return {};
  return std::string(message.data(), static_cast<size_t>(size));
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
  const Descriptor file = open_log(log);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(last_error(), "no socket for a child process");
  socket_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  GError* problem = nullptr;
  const auto die_with_parent = [](void*) { prctl(PR_SET_PDEATHSIG, SIGTERM); };
  const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD);
  g_spawn_async_with_fds(nullptr, to_argv(words).data(), nullptr, flags, die_with_parent, nullptr,
                         &id_, childs_end, file, file, &problem);
  if (problem != nullptr) throw_glib_problem(problem);
}

// The child gets a moment before SIGKILL to remove the file that it was writing.
Process::~Process() {
  ask_to_stop();
  for (int wait = 0; id_ != 0 && waitpid(id_, nullptr, WNOHANG) == 0; ++wait) {
    if (wait == kKillAfterMilliseconds) kill(id_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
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

void Process::tell(std::string_view message) const { send_message(socket_, message); }

std::optional<std::string> Process::hear() const { return receive_message(socket_, MSG_DONTWAIT); }

void Process::ask_to_stop() {
  hang_up();
  if (id_ != 0) kill(id_, SIGTERM);
}

std::optional<std::string> ask_parent(std::string_view message) {
  send_message(STDIN_FILENO, message);
  return receive_message(STDIN_FILENO, 0);
}

void append_own_output_to(const Path& log) {
  const Descriptor file = open_log(log);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(file, output);
}

}  // namespace vbake
