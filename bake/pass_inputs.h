#pragma once

#include <memory>
#include <optional>

#include "bake/blocks.h"
#include "bake/job.h"
#include "bake/pass_file.h"

namespace vbake {

// Names of the arrays in pass files.
namespace stored {

inline constexpr const char* kVertices = "vertices";
inline constexpr const char* kHuggingParts = "hugging_parts";
inline constexpr const char* kSeenPoints = "seen_points";
inline constexpr const char* kDarkParts = "dark_parts";
inline constexpr const char* kBlocks = "blocks";
inline constexpr const char* kPatches = "patches";
inline constexpr const char* kOutputSites = "output_sites";
inline constexpr const char* kOverlaps = "overlaps";
inline constexpr const char* kSpreads = "spreads";
inline std::string light(uint32_t bounces) { return "light" + std::to_string(bounces); }
inline std::string links(uint32_t bounces) { return "links" + std::to_string(bounces); }
}  // namespace stored

// What earlier passes left in the work folder, read when first needed. Tasks that run in one
// process share one of these, so that shards do not each read the mesh and build its tree again.
class PassInputs {
 public:
  PassInputs(Job job, kernel::Devices devices)
      : job_(std::move(job)), devices_(std::move(devices)) {}
  PassInputs(const PassInputs&) = delete;
  PassInputs& operator=(const PassInputs&) = delete;
  ~PassInputs();

  const Job& job() const { return job_; }

  const PassReader& setup();
  const std::vector<Range>& blocks();  // the sites of each
  const kernel::Devices& devices() const { return devices_; }

  // The same, once they have been given the scene.
  const kernel::Devices& devices_with_world();

  // Every site's row of the light that arrives after exactly `bounces`.
  std::shared_ptr<const std::vector<kernel::Vec4>> light(uint32_t bounces);

  // Setup hands over what it has built anyway.
  void keep_scene(KernelScene scene, std::unique_ptr<kernel::RayTree> tree);

 private:
  std::vector<kernel::Vec4> read_light(uint32_t bounces);

  Job job_;
  kernel::Devices devices_;
  bool devices_have_world_ = false;
  std::optional<PassReader> setup_;
  std::vector<Range> blocks_;
  std::optional<KernelScene> scene_;
  std::unique_ptr<kernel::RayTree> tree_;
  std::map<uint32_t, std::shared_ptr<const std::vector<kernel::Vec4>>> light_;
};

}  // namespace vbake
