// Files and folders that last no longer than their process, and the clearing of those that a killed
// process has left.
#pragma once

#include "io/heartbeat.h"

namespace vbake {

// A name that no other process makes, and that tells which process made it.
std::string unique_name();

// Whether this is the name of a staged file, a temporary folder or a lease.
bool is_temporary(const Path& path);

// Whether a temporary file's or folder's process has ended. That is known at once on the process's
// own machine, and elsewhere when its heartbeat has stopped.
bool is_abandoned(const Path& path);

// Removes what is abandoned directly in `folder`, as far as it can.
void remove_abandoned(const Path& folder);

// What a message calls a file: a staged file's target, or the folder that holds a temporary one.
std::string name_for_user(const Path& path);

// A file that is written under a temporary name beside its target, so that nobody sees half of it.
// Without a commit it is removed, and the target stays as it was.
class StagedFile {
 public:
  explicit StagedFile(const Path& target);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const Path& path() const { return heartbeat_.path(); }
  void commit();

 private:
  Path target_;
  Heartbeat heartbeat_;
};

// A new folder, removed with all that is in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return heartbeat_.path(); }

 private:
  Heartbeat heartbeat_;
};

}  // namespace vbake
