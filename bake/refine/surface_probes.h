// Puts probes on the facets, where they can be seen.
#pragma once

#include "bake/refine/probe_fit.h"
#include "bake/setup/prober.h"
#include "bake/setup/survey.h"

namespace vbake {

class SurfaceProbes {
 public:
  // Sets up the input's scene as a bake does: its sides, its sites and its eyes. The input must
  // outlive this object.
  SurfaceProbes(RefineInput& input, const RefineOptions& options);

  // Adds about `count` probes, where `errors` suggest that there is most to find. Those are of the
  // last fit, if there was one.
  void add(SplitMesh& mesh, const FitErrors& errors, double count);

  bool does_hidden_count() const { return does_hidden_count_; }
  uint32_t sites() const { return sites_; }
  uint64_t rays() const { return setup_rays_ + prober_->rays(); }
  const Mesh& traced() const { return input_.scene.mesh; }
  const kernel::Tracer& solids() const { return bvh_->tracer(kernel::kCastsSolid); }

  // The source as the kernels have it, or null if no other surface touches it.
  const kernel::Triangle* crossed_triangle(uint32_t source) const;

  // A ray that skims the triangle, from a point on it.
  kernel::Ray ray_above(const kernel::Triangle& triangle, glm::dvec3 start, glm::dvec3 direction,
                        double length) const;

 private:
  struct Source {
    uint32_t triangle = VB_NONE;  // in the kernels' mesh, which has none with no area
    float area = 0;               // as a share of the asset's seen area, times its part's factor
    float seen = 0;               // the survey's mean
    float near_share = 1;         // of the area, what counts: see huge_triangles.h
  };

  struct Need {
    float promise = 0;  // how much there may be to find
    float probes = 0;
    float kept = 1;  // the share of its tries that became probes
    float seen = 0;  // a point that is seen less than this mean is kept by chance
  };

  struct Tries {
    uint32_t facet = 0;
    uint32_t count = 0;
    float seen = 0;
  };

  struct DrawnPoints {
    std::vector<MeshPoint> points;
    std::vector<Probe> probes;  // with no light yet, and weights of about 1
  };

  void list_sources(std::span<const TrianglePlan> plans);
  float measure_mean_light() const;
  Need estimate_need(const SplitMesh& mesh, const Facet& facet, const FacetError& error) const;
  std::vector<Tries> share_out(const SplitMesh& mesh, const FitErrors& errors, double count) const;
  DrawnPoints draw_points(const SplitMesh& mesh, std::span<const Tries> batch, uint32_t seed) const;
  void try_points(SplitMesh& mesh, std::span<const Tries> batch) const;
  void set_light(const ProbedLight& probed, Probe& probe) const;

  const RefineInput& input_;
  bool does_hidden_count_;
  std::unique_ptr<kernel::SceneBvh> bvh_;
  uint32_t sites_ = 0;
  std::vector<bool> crossed_;
  std::vector<Source> sources_;
  std::optional<Prober> prober_;
  uint64_t setup_rays_ = 0;
  uint32_t round_ = 0;
  glm::vec4 units_{1};
};

}  // namespace vbake
