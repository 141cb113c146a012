#include "io/process.h"

#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "tests/support/farm.h"

namespace vbake::test {
namespace {

std::string wait_for(Process& process) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (const std::optional<std::string> failure = process.poll()) return *failure;
  }
}

}  // namespace

TEST_CASE_METHOD(Sandbox, "a child whose exit status is lost has not ended well") {
  Process process({"true"}, *this / "log");
  REQUIRE(wait(nullptr) > 0);
  CHECK(has(wait_for(process), "exit status is lost"));
}

TEST_CASE_METHOD(Sandbox, "exit statuses are read even if SIGCHLD was left ignored") {
  REQUIRE(std::signal(SIGCHLD, SIG_IGN) != SIG_ERR);
  Process failing({"sh", "-c", "exit 7"}, *this / "log");
  CHECK(wait_for(failing) == "exit status 7");

  REQUIRE(std::signal(SIGCHLD, SIG_IGN) != SIG_ERR);
  CHECK(!run_and_wait({"false"}).succeeded);
  REQUIRE(std::signal(SIGCHLD, SIG_IGN) != SIG_ERR);
  CHECK(run_and_wait({"true"}).succeeded);
}

TEST_CASE_METHOD(Farm, "a crashed task is named even if the launcher ignores SIGCHLD") {
  write_worker("exit 7");
  const Ran ran =
      run("env --ignore-signal=CHLD " + kBake + "-o out.h5 --executor local --worker ./worker");
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "exit status 7"));
}

}  // namespace vbake::test
