#include "bake/fit/noise.h"
#include "bake/fit/site_noise.h"
#include "bake/fit/surface_fit.h"
#include "bake/parallel.h"
#include "bake/passes/consolidated.h"
#include "bake/passes/passes.h"
#include "bake/passes/summed_light.h"
#include "bake/setup/dark_parts.h"
#include "bake/setup/shard_costs.h"
#include "kernels/prefetch.h"
#include "kernels/timeline.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

// The survey has no say in the costs: it differs between GPUs, and a result outlives its setup.
std::vector<Region> keep_shard(std::vector<Region> regions, uint32_t shard, uint32_t shards) {
  std::vector<float> costs;
  costs.reserve(regions.size());
  for (const Region& region : regions)
    costs.push_back(static_cast<float>(region.sites.count + region.triangles.size()));
  const Range own = cut_shards(costs, shards).at(shard);
  regions.erase(regions.begin() + own.end(), regions.end());
  regions.erase(regions.begin(), regions.begin() + own.first);
  return regions;
}

// One shard's part of the mesh.
struct ShardMesh {
  std::vector<kernel::Vertex> vertices;  // all of the asset's
  std::vector<Region> regions;
  Range sites;

  // By the shard's own vertices.
  std::vector<uint32_t> own_vertices;
  std::vector<uint32_t> own_sites;  // from the shard's first
  std::vector<SiteUse> uses;

  ShardMesh(PassInputs& inputs, uint32_t shard) {
    const PassReader& setup = inputs.setup();
    const auto surfaces = setup.read<uint32_t>(stored::kVertexSurfaces);
    const auto surface_parts = setup.read<uint32_t>(stored::kSurfaceParts);
    setup.read(stored::kVertices, 0, vertices);
    vertices.resize(surfaces.size());
    const auto triangles = setup.read<kernel::Triangle>(stored::kTriangles);
    regions = keep_shard(cut_regions(vertices, triangles, inputs.block_table().site_count()), shard,
                         inputs.job().consolidate_shards);
    if (regions.empty()) return;
    sites = {regions.front().sites.first, regions.back().sites.end() - regions.front().sites.first};
    std::vector<uint32_t> parts;
    for (uint32_t v = 0; v < vertices.size(); ++v) {
      if (vertices[v].site - sites.first >= sites.count) continue;
      own_vertices.push_back(v);
      own_sites.push_back(vertices[v].site - sites.first);
      parts.push_back(surface_parts[surfaces[v]]);
    }
    uses = list_site_uses(parts, own_sites);
  }
};

class Consolidator {
 public:
  Consolidator(PassInputs& inputs, const ShardMesh& mesh)
      : job_(inputs.job()),
        mesh_(mesh),
        light_(inputs, mesh.sites),
        rows_(light_.output_rows(mesh.sites)),
        variances_(mesh.sites.count) {
    fit_and_measure_noise(inputs.setup());
    if (trace_needs(job_.settings).each_bounce) make_bounces_add_up();
  }

  void write(PassWriter& file, std::span<const SeenPoint> seen_points) const {
    const size_t vertices = mesh_.own_vertices.size();
    const char* shown = job_.settings.wants(kIllumination) ? kIllumination : kAo;
    VertexArray array;
    std::vector<float> deviations(vertices);
    std::vector<float> bounds(vertices);
    size_t piece = 0;
    for (const Dataset& dataset : list_traced_datasets(job_)) {
      const Output& output = *dataset.output;
      array.shape = dataset.shape;
      const size_t width = array.width();
      array.values.resize(vertices * width);
      parallel_for_batched(vertices, [&](size_t v) {
        const VertexLight light = light_at(v, dataset);
        output.fill(light, std::span(array.values).subspan(v * width, width));
        deviations[v] = std::sqrt(output.variance(light, light.variance));
        bounds[v] = output.variance(light, light_.bound_at(mesh_.sites.first + mesh_.own_sites[v]));
      });
      file.add(dataset.name, 0, array.values);
      file.add(stored::kVertexNoise, piece, deviations);
      file.add(stored::kVarianceBounds, piece++, bounds);
      if (dataset.name == shown)
        file.add(stored::kSeenLight, 0, read_seen_light(seen_points, mesh_.own_vertices, array));
    }
    file.add(stored::kOwnVertices, 0, mesh_.own_vertices);
    file.add(stored::kSiteUses, 0, mesh_.uses);
  }

 private:
  // Vertices are taken in order, and their sites' rows lie scattered.
  VertexLight light_at(size_t vertex, const Dataset& dataset) const {
    constexpr size_t kAhead = 16;
    const std::vector<uint32_t>& sites = mesh_.own_sites;
    const uint32_t later = sites[std::min(vertex + kAhead, sites.size() - 1)];
    kernel::prefetch(rows_[later], rows_.layout.columns * sizeof(kernel::Vec4));
    kernel::prefetch(&variances_[later]);
    return {light_.context(), rows_[sites[vertex]], variances_[sites[vertex]],
            from_kernel(mesh_.vertices[mesh_.own_vertices[vertex]].normal), dataset.member};
  }

  void fit_and_measure_noise(const PassReader& setup) {
    const Timed timed(SpanKind::kCompute, "fit");
    const auto plans = setup.read<TrianglePlan>(stored::kTrianglePlans);
    const std::vector<kernel::FitSums> fit_sums = light_.take_fit_sums();
    std::vector<const kernel::FitSums*> sums_of_triangles(plans.size());
    for (const kernel::FitSums& sums : fit_sums) sums_of_triangles[sums.triangle] = &sums;
    const SignalLevels& levels = light_.levels();
    for_each_region(mesh_.regions, [&](const Region& region) {
      const SiteMesh mesh(region, mesh_.vertices);
      const SiteRows rows = light_.output_rows(region.sites);
      const SiteRows area = light_.area_rows(region.sites);
      SiteField variances;
      if (job_.settings.fit == Fit::kSurface) {
        SeenSurface surface;
        for (const uint32_t t : region.triangles) {
          surface.plans.push_back(plans[t]);
          surface.fit_sums.push_back(sums_of_triangles[t]);
        }
        variances = fit_surface(mesh, surface, levels, area, rows, job_.isa);
      } else {
        const Signals signals = read_signals(rows, levels.units);
        variances = measure_noise_of_means(mesh, signals.spreads, rows.samples, signals.differences)
                        .variances;
      }
      const std::vector<float> leans = measure_lean_variances(mesh, area, rows);
      parallel_for_batched(mesh.size(), [&](size_t site) {
        variances_[region.sites.first - mesh_.sites.first + site] =
            variance_of_row(rows.layout, rows[site], variances[site], levels.units, leans[site]);
      });
    });
  }

  // Keeping a fitted row in range can change its light, and one bounce can still be negative.
  void make_bounces_add_up() {
    using kernel::Vec4;
    const RowContext& context = light_.context();
    parallel_for_batched(mesh_.sites.count, [&](size_t site) {
      const std::span bounces(rows_[site] + context.first_bounce_column,
                              rows_[site] + rows_.layout.columns);
      const Vec4 light =
          kernel::with_w(kernel::light_of_sky(&rows_.layout, context.sky, rows_[site]) +
                             kernel::light_of_groups(&rows_.layout, rows_[site]),
                         0);
      for (const auto color : {&Vec4::x, &Vec4::y, &Vec4::z}) {
        float sum = 0;
        for (Vec4& bounce : bounces) sum += bounce.*color = std::max(bounce.*color, 0.0F);
        for (Vec4& bounce : bounces) bounce.*color *= sum > 0 ? light.*color / sum : 0;
        if (sum == 0) bounces.front().*color = light.*color;
      }
    });
  }

  const BakeJob& job_;
  const ShardMesh& mesh_;
  SummedLight light_;
  SiteRows rows_;
  std::vector<SiteVariance> variances_;  // by site
};

}  // namespace

void run_consolidate(PassInputs& inputs, uint32_t shard) {
  inputs.forget_scene();
  inputs.forget_light();
  const ShardMesh mesh(inputs, shard);
  PassWriter file(inputs.job().file_of({PassKind::kConsolidate}, shard));
  if (!mesh.regions.empty())
    Consolidator(inputs, mesh).write(file, inputs.setup().read<SeenPoint>(stored::kSeenPoints));
  // The result must not need setup's file, which `gc` removes first.
  if (shard == 0) {
    for (const char* array :
         {stored::kFindings, stored::kTurnedVertices, stored::kSurveyScale, stored::kEyes})
      file.add(array, 0, inputs.setup().read<std::byte>(array));
  }
  file.commit();
}

}  // namespace vbake
