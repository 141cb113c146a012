#include "bake/link_distances.h"
#include "bake/parallel.h"
#include "bake/passes.h"
#include "bake/sites.h"

namespace vbake {

uint64_t run_setup(const Scene& scene, PassInputs& inputs) {
  const Job& job = inputs.job();
  Mesh mesh = build_mesh(scene);
  const uint32_t sites = assign_sites(mesh);
  auto tree =
      std::make_unique<kernel::RayTree>(mesh.vertices, mesh.triangles, job.isa, thread_count());
  const bool bounces = job.settings.traced_bounces() > 0;
  const uint64_t rays = bounces ? assign_link_distances(mesh, sites, *tree) : 0;

  // Links always end at area sites. Another fit has a second set of sites, after those.
  Blocks blocks;
  if (bounces && job.settings.fit != Fit::kArea) blocks.add(mesh, sites, Fit::kArea);
  std::vector<uint32_t> output_sites;
  output_sites.reserve(mesh.vertices.size());
  for (const kernel::Vertex& vertex : mesh.vertices)
    output_sites.push_back(site_count(blocks.sites) + vertex.site);
  blocks.add(mesh, sites, job.settings.fit);

  PassWriter file(job.file_of({PassKind::kSetup}));
  file.add(stored::kFrame, 0, std::vector{mesh.frame});
  file.add(stored::kVertices, 0, mesh.vertices);
  file.add(stored::kTriangles, 0, mesh.triangles);
  file.add(stored::kAlbedos, 0, mesh.albedos);
  file.add(stored::kOutputSites, 0, output_sites);
  file.add(stored::kBlocks, 0, blocks.sites);
  for (size_t b = 0; b < blocks.sites.size(); ++b) file.add(stored::kPatches, b, blocks.patches[b]);
  file.commit();
  inputs.keep_geometry(std::move(mesh), std::move(tree));
  return rays;
}

}  // namespace vbake
