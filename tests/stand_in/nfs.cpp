// A stand-in for an NFS client at its worst, for LD_PRELOAD. Each vbake process is a host of its
// own.
//
// - A file that another process has renamed into place is hidden for a minute, and opening its
//   folder does not help. The monotonic clock runs a hundred times as fast, and so does that
//   minute.
// - One of the first few calls on each path fails with ESTALE. If it is a read, that descriptor
//   stays stale.
//
//   STAND_IN_NFS      the folder that is shared
//   STAND_IN_NFS_LOG  a file that gets a letter for each hidden file (h), stale path (p) and stale
//                     descriptor (d)
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <mutex>
#include <set>
#include <string>

#define REAL(function) reinterpret_cast<decltype(&::function)>(dlsym(RTLD_NEXT, #function))

namespace {

constexpr int64_t kSecond = 1'000'000'000;
constexpr int64_t kSpeed = 100;
constexpr int64_t kHiddenFor = 60 * kSecond / kSpeed;

int64_t nanoseconds_of(const timespec& time) { return time.tv_sec * kSecond + time.tv_nsec; }

bool is_vbake() {
  static const bool is = std::string_view(program_invocation_short_name) == "vbake";
  return is;
}

bool is_shared(std::string_view path) {
  return is_vbake() && path.starts_with(getenv("STAND_IN_NFS"));
}

class Client {
 public:
  // Never destroyed, since files are still closed at exit.
  static Client& get() {
    static auto* client = new Client;
    return *client;
  }

  // Returns whether the call fails, and then sets errno.
  bool refuses(const std::string& path) {
    if (!is_shared(path)) return false;
    const std::lock_guard lock(mutex_);
    // A log is opened by a stream, which has no way to try again, and a staged file is the client's
    // own.
    if (path.ends_with(".log") || path.ends_with(".partial")) return false;
    if (is_turn_to_fail(path)) return fail(ESTALE, 'p');
    return is_hidden(path) && fail(ENOENT, 'h');
  }

  bool refuses(int descriptor) {
    std::string path(4096, '\0');
    const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
    path.resize(
        static_cast<size_t>(std::max(readlink(link.c_str(), path.data(), path.size()), 0L)));
    if (!is_shared(path) || path.ends_with(".partial")) return false;
    const std::lock_guard lock(mutex_);
    if (is_turn_to_fail("read " + path)) stale_.insert(descriptor);
    return stale_.contains(descriptor) && fail(ESTALE, 'd');
  }

  void note_renamed(const std::string& path) {
    const std::lock_guard lock(mutex_);
    own_.insert(path);
  }

  void note_closed(int descriptor) {
    const std::lock_guard lock(mutex_);
    stale_.erase(descriptor);
  }

 private:
  bool is_turn_to_fail(const std::string& key) {
    return calls_[key]++ == std::hash<std::string>()(key + std::to_string(getpid())) % 12;
  }

  bool is_hidden(const std::string& path) const {
    struct stat status {};
    timespec now{};
    REAL(clock_gettime)(CLOCK_REALTIME, &now);
    return !own_.contains(path) && !path.ends_with(".lease") &&
           REAL(stat)(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
           nanoseconds_of(now) - nanoseconds_of(status.st_ctim) < kHiddenFor;
  }

  bool fail(int cause, char letter) const {
    if (write(log_, &letter, 1) != 1) abort();
    errno = cause;
    return true;
  }

  int log_ =
      REAL(open)(getenv("STAND_IN_NFS_LOG"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  std::mutex mutex_;
  std::map<std::string, size_t> calls_;
  std::set<std::string> own_;
  std::set<int> stale_;
};

template <class Name>
bool refuses(Name name) {
  return is_vbake() && Client::get().refuses(name);
}

}  // namespace

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real = REAL(clock_gettime);
  const int status = real(clock, time);
  if (clock != CLOCK_MONOTONIC || !is_vbake()) return status;
  static const int64_t start = nanoseconds_of(*time);
  const int64_t now = start + kSpeed * (nanoseconds_of(*time) - start);
  *time = {now / kSecond, now % kSecond};
  return status;
}

int statfs(const char* path, struct statfs* disk) noexcept {
  const int status = REAL(statfs)(path, disk);
  if (is_shared(path)) disk->f_type = NFS_SUPER_MAGIC;
  return status;
}

int stat(const char* path, struct stat* status) noexcept {
  return refuses(path) ? -1 : REAL(stat)(path, status);
}

int lstat(const char* path, struct stat* status) noexcept {
  return refuses(path) ? -1 : REAL(lstat)(path, status);
}

int open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(more, mode_t) : 0;
  va_end(more);
  return refuses(path) ? -1 : REAL(open)(path, flags, mode);
}

FILE* fopen(const char* path, const char* mode) {
  return refuses(path) ? nullptr : REAL(fopen)(path, mode);
}

ssize_t pread(int descriptor, void* bytes, size_t count, off_t offset) {
  static const auto real = REAL(pread);
  return refuses(descriptor) ? -1 : real(descriptor, bytes, count, offset);
}

// Forgets the descriptor's state, but only in the process that has it: a forked child may not lock.
int close(int descriptor) {
  static const pid_t process = getpid();
  if (is_vbake() && process == getpid()) Client::get().note_closed(descriptor);
  return REAL(close)(descriptor);
}

int rename(const char* from, const char* to) noexcept {
  if (is_shared(to)) Client::get().note_renamed(to);
  return REAL(rename)(from, to);
}
}
