#include "io/asset_folder.h"

#include <algorithm>

#include "io/bad_input.h"

namespace vbake {

AssetFolder::AssetFolder(const Path& base, const Path& root)
    : base_(std::filesystem::absolute(base / ".").lexically_normal()),
      root_(std::filesystem::absolute(root / ".").lexically_normal()) {}

Path AssetFolder::join(std::string name) const {
  std::replace(name.begin(), name.end(), '\\', '/');
  return (base_ / name).lexically_normal();
}

bool AssetFolder::holds(const std::string& name) const {
  const Path below_root = join(name).lexically_relative(root_);
  return !below_root.empty() && *below_root.begin() != "..";
}

Path AssetFolder::resolve(const std::string& name) const {
  if (!holds(name)) {
    reject("\"{}\" is outside {}; name a folder that holds it with --asset-root", name,
           root_.string());
  }
  return resolved_.emplace_back(join(name));
}

}  // namespace vbake
