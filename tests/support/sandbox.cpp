#include "tests/support/sandbox.h"

#include <glib.h>
#include <sys/wait.h>

#include "tests/support/catch.h"

namespace vbake::test {

// Not a TemporaryFolder, since vbake's messages leave out the names of its own temporary files.
Sandbox::Sandbox() {
  std::string name = std::filesystem::temp_directory_path() / "vbake-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  folder_ = name;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Path Sandbox::write(const Path& name, std::span<const uint8_t> bytes) const {
  std::filesystem::create_directories((*this / name).parent_path());
  write_file(*this / name, bytes);
  return *this / name;
}

Path Sandbox::write(const Path& name, const std::string& text) const {
  return write(name, Bytes(text.begin(), text.end()));
}

std::string Sandbox::read(const Path& name) const {
  const Bytes bytes = read_file(*this / name);
  return {bytes.begin(), bytes.end()};
}

std::set<std::string> Sandbox::files(const Path& below) const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(*this / below)) {
    if (!entry.is_directory()) names.insert(entry.path().filename());
  }
  return names;
}

Ran Sandbox::run(const std::string& line) const {
  const std::string script = R"(PATH="${0%/*}:$PATH"; SOURCE=$1; )" + line;
  const char* words[] = {"/bin/sh", "-c", script.c_str(), VBAKE_BINARY, VBAKE_SOURCE_DIR, nullptr};
  char* out = nullptr;
  char* err = nullptr;
  int status = 0;
  REQUIRE(g_spawn_sync(folder_.c_str(), const_cast<char**>(words), nullptr, G_SPAWN_DEFAULT,
                       nullptr, nullptr, &out, &err, &status, nullptr));
  Ran ran{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out, err};
  g_free(out);
  g_free(err);
  return ran;
}

Ran Sandbox::must(const std::string& line) const {
  Ran ran = run(line);
  CAPTURE(line, ran.out, ran.err);
  REQUIRE(ran.status == 0);
  return ran;
}

void Sandbox::check_refused(const std::string& line, const std::vector<std::string>& words) const {
  const Ran ran = run(line);
  CAPTURE(line, ran.err);
  CHECK(ran.status == 2);
  CHECK(ran.out.empty());
  for (const std::string& word : words) {
    CAPTURE(word);
    CHECK(has(ran.err, word));
  }
}

void Sandbox::check_valid_gltf(const std::string& name) const {
  must(R"(node "$SOURCE/tests/readers/validate.js" )" + name);
}

}  // namespace vbake::test
