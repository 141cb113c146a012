#pragma once

#include "io/files.h"

namespace vbake {

// Where an asset's other files are looked for, and the root that they may not leave.
class AssetFolder {
 public:
  AssetFolder(const Path& base, const Path& root);

  // Whether `name` lies under the root, with backslashes read as slashes. Only the text is checked:
  // symlinks inside the folder are the user's own doing, and are followed.
  bool holds(const std::string& name) const;

  // Throws BadInput if `name` lies outside the root.
  Path resolve(const std::string& name) const;

  const std::vector<Path>& resolved() const { return resolved_; }

 private:
  Path join(std::string name) const;

  Path base_;
  Path root_;
  mutable std::vector<Path> resolved_;
};

}  // namespace vbake
