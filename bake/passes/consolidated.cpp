#include "bake/passes/consolidated.h"

#include <deque>

#include "bake/fit/noise.h"
#include "bake/parallel.h"
#include "bake/passes/pass_inputs.h"
#include "bake/setup/dark_parts.h"

namespace vbake {
namespace {

constexpr Pass kConsolidatePass{PassKind::kConsolidate};

class ResultShards {
 public:
  explicit ResultShards(const BakeJob& job) {
    for (uint32_t shard = 0; shard < job.consolidate_shards; ++shard) {
      const PassReader& file = files_.emplace_back(job.file_of(kConsolidatePass, shard));
      vertex_count_ += vertices_.emplace_back(file.read<uint32_t>(stored::kOwnVertices)).size();
    }
  }

  // Puts an array with `width` values for each vertex into the asset's order.
  template <class T>
  std::vector<T> join(const std::string& array, size_t piece = 0, size_t width = 1) const {
    if (files_.size() == 1) return files_.front().read<T>(array, piece);
    std::vector<T> all(vertex_count_ * width);
    parallel_for(files_.size(), [&](size_t shard) {
      const std::vector<T> own = files_[shard].read<T>(array, piece);
      for (size_t i = 0; i < vertices_[shard].size(); ++i)
        std::copy_n(&own[i * width], width, &all[vertices_[shard][i] * width]);
    });
    return all;
  }

  template <class T>
  std::vector<T> concatenate(const std::string& array) const {
    std::vector<T> all;
    for (const PassReader& file : files_)
      std::ranges::copy(file.read<T>(array), std::back_inserter(all));
    return all;
  }

 private:
  std::deque<PassReader> files_;
  std::vector<std::vector<uint32_t>> vertices_;
  size_t vertex_count_ = 0;
};

}  // namespace

std::vector<Dataset> list_traced_datasets(const BakeJob& job) {
  std::vector<Dataset> datasets = list_datasets(job.settings, job.group_names);
  std::erase_if(datasets, [](const Dataset& dataset) { return dataset.output->fill == nullptr; });
  return datasets;
}

Consolidated read_consolidated(const BakeJob& job) {
  if (job.passes().empty()) return {};
  const ResultShards shards(job);
  Consolidated result{{}, {}, shards.concatenate<PartFinding>(stored::kFindings)};
  result.setup = {shards.concatenate<uint32_t>(stored::kTurnedVertices),
                  shards.concatenate<SurveyScale>(stored::kSurveyScale).at(0),
                  {}};
  for (const kernel::Eye& eye : shards.concatenate<kernel::Eye>(stored::kEyes))
    result.setup.eye_weights.push_back(eye.weight);
  const std::vector<SiteUse> uses = shards.join<SiteUse>(stored::kSiteUses);
  for (const Dataset& dataset : list_traced_datasets(job)) {
    const size_t piece = result.data.size();
    VertexArray& array = result.data[dataset.name] = {dataset.shape, {}};
    array.values = shards.join<float>(dataset.name, 0, array.width());
    Noise& noise = result.noise[dataset.name];
    noise.vertices = shards.join<float>(stored::kVertexNoise, piece);
    noise.parts = sum_part_noise(*dataset.output, uses, noise.vertices,
                                 shards.join<float>(stored::kVarianceBounds, piece));
  }
  std::ranges::copy(find_dark_parts(shards.concatenate<SeenLight>(stored::kSeenLight)),
                    std::back_inserter(result.findings));
  return result;
}

std::vector<Path> find_result_files(const BakeJob& job) {
  const Path folder = job.file_of(kConsolidatePass).parent_path();
  for (uint32_t shards = 1; shards <= kMaxConsolidateShards; ++shards) {
    std::vector<Path> files;
    for (uint32_t shard = 0; shard < shards; ++shard)
      files.push_back(shard_file(folder, kConsolidatePass.name(), shard, shards));
    if (std::ranges::all_of(files, is_present)) return files;
  }
  return {};
}

}  // namespace vbake
