#include "bake/update/merge.h"

#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "bake/vectors.h"

namespace vbake {
namespace {

void blend_values(const Output& output, const VertexArray& fresh, const Sources& sources,
                  VertexArray& all) {
  const size_t width = all.width();
  parallel_for_batched(sources.in_excerpt.size(), [&](size_t i) {
    const uint32_t v = sources.in_excerpt[i];
    const float share = sources.new_shares[v];
    if (share == 0) return;
    float* row = &all.values[v * width];
    const float* new_row = &fresh.values[i * width];
    for (size_t k = 0; k < width; ++k)
      row[k] = share == 1 ? new_row[k] : std::lerp(row[k], new_row[k], share);
    if (output.form != Form::kDirection || share == 1) return;
    const float length = glm::length(from_kernel(row));
    store(length > 1e-3F ? from_kernel(row) / length : from_kernel(new_row), row);
  });
}

// Old and new samples may be the very same, so a blend of them is taken to gain nothing.
void blend_noise(std::span<const float> fresh, const Sources& sources, std::vector<float>& all) {
  for (size_t i = 0; i < fresh.size(); ++i) {
    const uint32_t v = sources.in_excerpt[i];
    all[v] = std::sqrt(std::lerp(all[v] * all[v], fresh[i] * fresh[i], sources.new_shares[v]));
  }
}

// The noise of a part's mean is a bound. It is the excerpt's if the part is all new, and otherwise
// the larger of what the old and the new samples give.
std::vector<PartNoise> merge_part_noise(const Result& earlier, const Noise& old,
                                        std::span<const PartNoise> fresh, const Sources& sources,
                                        std::span<const float> by_vertex) {
  std::vector<PartNoise> parts(sources.parts.size());
  parallel_for(parts.size(), [&](size_t p) {
    const Range own = sources.parts[p].vertices;
    const PartRecord* old_part = earlier.parts.data();
    double squares = 0;
    for (uint32_t v = own.first; v < own.end(); ++v) {
      if (!by_vertex.empty()) squares += double{by_vertex[v]} * by_vertex[v];
      if (sources.new_shares[v] == 1 && !fresh.empty()) continue;
      const uint32_t twin = sources.twins[v];
      if (twin - old_part->vertices.first >= old_part->vertices.count)
        old_part = &*std::ranges::partition_point(
            earlier.parts, [&](const PartRecord& part) { return part.vertices.end() <= twin; });
      const PartNoise& before = old.parts[static_cast<size_t>(old_part - earlier.parts.data())];
      const double shrunk =
          std::max(static_cast<double>(old_part->vertices.count) / own.count, 1.0);
      parts[p] = {before.vertex,
                  std::max(parts[p].mean, static_cast<float>(before.mean * std::sqrt(shrunk)))};
    }
    if (p >= fresh.size()) return;
    const auto baked = std::ranges::lower_bound(sources.in_excerpt, own.end()) -
                       std::ranges::lower_bound(sources.in_excerpt, own.first);
    if (baked == 0) return;
    parts[p] = {static_cast<float>(std::sqrt(squares / own.count)),
                std::max(parts[p].mean, fresh[p].mean * static_cast<float>(baked) /
                                            static_cast<float>(own.count))};
  });
  return parts;
}

}  // namespace

std::vector<float> carry_over(std::span<const float> values, std::span<const uint32_t> twins,
                              size_t width) {
  if (values.empty()) return {};
  std::vector<float> carried(twins.size() * width);
  parallel_for_batched(twins.size(), [&](size_t v) {
    if (twins[v] != UINT32_MAX) std::copy_n(&values[twins[v] * width], width, &carried[v * width]);
  });
  return carried;
}

void merge_with_earlier(const Result& earlier, const Sources& sources, VertexData& data,
                        NoiseData& noise) {
  for (const auto& [name, old] : earlier.data) {
    const Output& output = output_of(name);
    // The cull pass computes its output for all vertices or for none.
    if (output.fill == nullptr && data.contains(name)) continue;
    const Noise& old_noise = earlier.noise.at(name);
    VertexArray all{old.shape, carry_over(old.values, sources.twins, old.width())};
    Noise merged{{}, carry_over(old_noise.vertices, sources.twins)};
    if (data.contains(name)) {
      blend_values(output, data.at(name), sources, all);
      blend_noise(noise.at(name).vertices, sources, merged.vertices);
    }
    merged.parts =
        merge_part_noise(earlier, old_noise, noise[name].parts, sources, merged.vertices);
    data[name] = std::move(all);
    noise[name] = std::move(merged);
  }
}

}  // namespace vbake
