#include <algorithm>
#include <glm/geometric.hpp>

#include "bake/parallel.h"
#include "bake/passes.h"
#include "kernels/sh.h"

namespace vbake {
namespace {

using kernel::Vec4;

// The latest first, since those may still be in memory, and the smallest terms lose least that way.
std::vector<Vec4> sum_bounces(PassInputs& inputs) {
  const uint32_t bounces = inputs.job().settings.traced_bounces();
  std::vector<Vec4> total = *inputs.light(bounces);
  for (uint32_t bounce = bounces; bounce-- > 0;) {
    const auto light = inputs.light(bounce);
    parallel_for_small(total.size(), [&](size_t i) { total[i] = total[i] + (*light)[i]; });
  }
  return total;
}

// The arrays that these settings give, with their shapes.
VertexData empty_outputs(const Settings& settings) {
  const size_t k = settings.traced_coefficients();
  const std::map<Output, std::vector<size_t>> shapes{{Output::kAo, {}},
                                                     {Output::kBentNormal, {3}},
                                                     {Output::kOcclusionSh, {k}},
                                                     {Output::kTransferSh, {k, 3}},
                                                     {Output::kIllumination, {3}}};
  VertexData data;
  for (const Output output : settings.outputs) data[name_of(output)].shape = shapes.at(output);
  if (settings.traces_sun()) data[kIlluminationLights].shape = {3};
  return data;
}

glm::dvec3 color_of(const Vec4& light) { return {light.x, light.y, light.z}; }

void store(glm::vec3 value, float* out) { std::copy_n(&value.x, 3, out); }

// The first band of the occlusion is <V w>, in the order y, z, x.
glm::vec3 bent_normal(const Vec4* row, glm::vec3 normal) {
  const glm::dvec3 mean(row[3].w, row[1].w, row[2].w);
  const double length = glm::length(mean);
  return length > 0 ? glm::vec3(mean / length) : normal;
}

}  // namespace

void run_consolidate(PassInputs& inputs) {
  const Settings& settings = inputs.job().settings;
  const auto sites = inputs.setup().read<uint32_t>(stored::kOutputSites);
  const auto vertices = inputs.setup().read<kernel::Vertex>(stored::kVertices);
  const std::vector<Vec4> rows = sum_bounces(inputs);
  const size_t coefficients = inputs.row_width().coefficients();
  const size_t columns = inputs.row_width().columns();

  PassWriter file(inputs.job().file_of({PassKind::kConsolidate}));
  std::vector<float> values;
  const auto write = [&](const std::string& name, const auto& fill) {
    const size_t width = empty_outputs(settings).at(name).width();
    values.resize(sites.size() * width);
    parallel_for_small(sites.size(),
                       [&](size_t v) { fill(v, &rows[sites[v] * columns], &values[v * width]); });
    file.add(name, 0, values);
  };
  const auto write_if_wanted = [&](Output output, const auto& fill) {
    if (settings.wants(output)) write(name_of(output), fill);
  };
  const auto sunlight = [&](const Vec4* row) {
    return settings.traces_sun() ? color_of(row[coefficients]) * settings.sun->color
                                 : glm::dvec3(0);
  };

  write_if_wanted(Output::kTransferSh, [&](size_t, const Vec4* row, float* out) {
    for (size_t k = 0; k < coefficients; ++k) store(color_of(row[k]), out + 3 * k);
  });
  write_if_wanted(Output::kOcclusionSh, [&](size_t, const Vec4* row, float* out) {
    for (size_t k = 0; k < coefficients; ++k) out[k] = row[k].w;
  });
  write_if_wanted(Output::kAo, [](size_t, const Vec4* row, float* out) {
    *out = std::min(row[0].w / VB_SH_CONSTANT, 1.0F);
  });
  write_if_wanted(Output::kBentNormal, [&](size_t v, const Vec4* row, float* out) {
    store(bent_normal(row, Mesh::to_glm(vertices[v].normal)), out);
  });
  write_if_wanted(Output::kIllumination, [&](size_t, const Vec4* row, float* out) {
    store(color_of(row[0]) * settings.sky / double{VB_SH_CONSTANT} + sunlight(row), out);
  });
  if (settings.traces_sun()) {
    write(kIlluminationLights,
          [&](size_t, const Vec4* row, float* out) { store(sunlight(row), out); });
  }
  file.commit();
}

VertexData read_consolidated(const Job& job) {
  const PassReader file(job.file_of({PassKind::kConsolidate}));
  VertexData data = empty_outputs(job.settings);
  for (auto& [name, array] : data) array.values = file.read<float>(name);
  return data;
}

}  // namespace vbake
