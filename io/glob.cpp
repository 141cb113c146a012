#include "io/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <vector>

namespace vbake {
namespace {

std::vector<std::string> split_at_slashes(const std::string& text) {
  std::vector<std::string> names;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find('/', start), text.size());
    if (end > start) names.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return names;
}

bool matches_numbered(const std::string& pattern, std::string name) {
  while (!matches_name(pattern, name)) {
    const size_t mark = name.find_last_not_of("0123456789");
    if (mark == std::string::npos || mark + 1 == name.size()) return false;
    if (name[mark] != '#' && name[mark] != '@' && name[mark] != ':') return false;
    name.resize(mark);
  }
  return true;
}

bool matches_run(const std::string& pattern, const std::string& path, bool at_end) {
  const std::vector<std::string> wanted = split_at_slashes(pattern);
  const std::vector<std::string> names = split_at_slashes(path);
  if (wanted.empty() || wanted.size() > names.size()) return false;
  const size_t last = names.size() - wanted.size();
  for (size_t start = at_end ? last : 0; start <= (pattern[0] == '/' ? 0 : last); ++start) {
    if (std::equal(wanted.begin(), wanted.end(), &names[start], matches_numbered)) return true;
  }
  return false;
}

}  // namespace

bool matches_name(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches_node(const std::string& pattern, const std::string& path) {
  return matches_run(pattern, path, true);
}

bool matches_node_or_above(const std::string& pattern, const std::string& path) {
  return matches_run(pattern, path, false);
}

}  // namespace vbake
