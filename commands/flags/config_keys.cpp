#include "commands/flags/config_keys.h"

#include "commands/flags/asset_flags.h"
#include "commands/flags/result_flags.h"

namespace vbake {

std::set<std::string> keys_of_other_commands(const std::vector<Flag>& own) {
  // These choose what is printed, so only the command line has them.
  std::set<std::string> keys{"all", "explain", "json", "parts", "progress-interval", "quiet"};
  BakeRequest bake;
  CheckRequest check;
  CullRequest cull;
  ExportRequest exported;
  Path result;
  for (const Flag& flag : join_flags({whole_bake_flags(bake),
                                      check_flags(check),
                                      cull_flags(cull),
                                      {result_operand(result)},
                                      export_flags(exported)}))
    keys.insert(flag.name);
  for (const Flag& flag : own) keys.erase(flag.name);
  return keys;
}

}  // namespace vbake
