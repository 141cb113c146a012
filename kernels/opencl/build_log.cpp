#include "kernels/opencl/build_log.h"

#include <fmt/core.h>

#include <iomanip>
#include <map>
#include <sstream>

namespace vbake::kernel {

std::string name_lines_in_log(const std::string& log, const std::string& source) {
  std::map<std::string, std::string> places;
  std::istringstream source_lines(source);
  std::string file;
  size_t in_file = 1;
  size_t in_source = 1;
  for (std::string line; std::getline(source_lines, line); ++in_source) {
    places[fmt::format("<kernel>:{}", in_source)] = fmt::format("{}:{}", file, in_file++);
    std::string word;
    if (line.starts_with("#line "))
      std::istringstream(line) >> word >> in_file >> std::quoted(file);
  }
  std::string named;
  std::istringstream log_lines(log);
  for (std::string line; std::getline(log_lines, line); named += line + '\n') {
    const auto place = places.find(line.substr(0, line.find(':', line.find(':') + 1)));
    if (place != places.end()) line.replace(0, place->first.size(), place->second);
  }
  return named;
}

}  // namespace vbake::kernel
