// An edit in the user's terms.
#pragma once

#include "bake/update/edit.h"

namespace vbake {

struct Changes {
  // Paths of parts.
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> moved;
  std::vector<std::string> reshaped;
  std::vector<std::string>
      materials;  // those whose material has changed, or what the rules say of them

  std::vector<std::string> lamps;     // their paths
  std::vector<std::string> scaled;    // "sky", "sun", "lamps" or "group NAME"
  std::vector<std::string> settings;  // their names; rules and poses are "rule" and "pose"

  // Calls visit(name, list) for each list.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit("added", added);
    visit("removed", removed);
    visit("moved", moved);
    visit("reshaped", reshaped);
    visit("materials", materials);
    visit("lamps", lamps);
    visit("scaled", scaled);
    visit("settings", settings);
  }
};

// Fills in the parts and the lamps. `mesh` is that of `after`, and `edit` and `twins` lead to it.
void name_changes(const Scene& before, const Scene& after, const Mesh& mesh, const MeshTwins& twins,
                  const Edit& edit, Changes& changes);

}  // namespace vbake
