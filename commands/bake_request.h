#pragma once

#include "bake/result/export.h"
#include "bake/update_basis.h"
#include "cluster/run_options.h"

namespace vbake {

struct BakeRequest {
  Path input;
  Settings settings;
  std::vector<Path> outputs;  // .h5, .glb, .gltf, .ply or .png
  ExportOptions export_options;
  std::optional<Path> ground_shadow;
  uint32_t ground_shadow_size = 256;
  RunOptions run;
  std::function<void(const std::string&)> note;  // called with each note as it arises
  std::optional<Path> update;  // an earlier result, whose values are kept where they still hold
  NamedFiles named_files;      // loading fills this in
  std::shared_ptr<const ImportedScene>
      meshes;                   // if set, these are baked, and `input` only names them
  bool returns_result = false;  // in the report, so that no output is needed

  // The outputs and the ground shadow.
  std::vector<Path> output_files() const;

  // Throws BadInput if an output is one of `inputs` or cannot be written, or if one is needed and
  // none is named.
  void require_outputs_apart_from(const std::vector<Path>& inputs) const;
};

// Throws BadInput for a bad setting or option, or an output that cannot be written.
void validate(const BakeRequest& request);

// Prepares a request for a process with another current folder. The paths in `settings` are left
// alone: they become absolute when the settings are packed.
BakeRequest with_absolute_paths(BakeRequest request);

}  // namespace vbake
