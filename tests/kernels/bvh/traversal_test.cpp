// Compares the GPU's BVH traversal with Embree's.
#include <glm/geometric.hpp>
#include <random>

#include "bake/passes/devices.h"
#include "io/demo/car.h"
#include "kernels/gpu/gpu_device.h"
#include "tests/support/baked.h"
#include "tests/support/test_device.h"

namespace vbake::test {
namespace {

class Prober {
 public:
  explicit Prober(const Scene& source) : scene(prepare_scene(source, {})) {}

  void add(glm::vec3 origin, glm::vec3 direction) {
    store(origin, rays.emplace_back().origin);
    store(glm::normalize(direction), rays.back().direction);
  }

  glm::vec3 random_vector() { return {normal_(random), normal_(random), normal_(random)}; }
  const kernel::Triangle& random_triangle() {
    return scene.mesh.triangles[random() % scene.mesh.triangles.size()];
  }

  // Traces `rays` on the GPU device, which stores its hits in them, and returns Embree's hits.
  std::vector<kernel::Hit> cast() {
    const auto device =
        open_devices({test_device() == "cpu" ? "opencl" : test_device()}, kernel::best_isa()).at(0);
    device->set_world(scene.sized_world());
    device->as_gpu()->probe(rays);
    const auto embree = kernel::make_embree_tracer(scene.mesh.geometry(), kernel::kCastsSolid, {});
    std::vector<kernel::Hit> hits;
    for (const kernel::ProbeRay& probe : rays) {
      const kernel::Ray ray{kernel::load_vec3(probe.origin), 0, kernel::load_vec3(probe.direction),
                            VB_FAR, 1};
      hits.push_back(embree->trace(kernel::Query::kClosest, ray));
    }
    return hits;
  }

  KernelScene scene;
  std::vector<kernel::ProbeRay> rays;
  std::mt19937 random;

 private:
  std::normal_distribution<float> normal_;
};

}  // namespace

TEST_CASE("random rays meet what Embree's meet in few steps") {
  Prober prober(generate_car(200000));
  for (uint32_t i = 0; i < 100000; ++i) {
    const kernel::Triangle& triangle = prober.random_triangle();
    const glm::vec3 normal = from_kernel(triangle.normal);
    prober.add(prober.scene.mesh.point(triangle, sobol_triangle_point(0, i)) +
                   normal * prober.scene.mesh.ray_offset(triangle),
               normal * 1.001F + glm::normalize(prober.random_vector()));
  }
  const std::vector<kernel::Hit> hits = prober.cast();
  size_t met = 0;
  size_t unlike = 0;
  double nodes = 0;
  double triangles = 0;
  for (size_t i = 0; i < hits.size(); ++i) {
    const kernel::ProbeRay& ray = prober.rays[i];
    met += ray.blocked;
    // Distances are compared, since either of two coincident triangles may be the hit.
    if (std::abs(ray.distance - hits[i].distance) > 1e-5 ||
        (ray.blocked != 0) != (hits[i].triangle != VB_NONE))
      ++unlike;
    nodes += ray.node_visits / 1e5;
    triangles += ray.triangle_tests / 1e5;
  }
  WARN("per ray: " << nodes << " nodes, " << triangles << " triangles");
  CHECK(met > 30000);
  CHECK(unlike == 0);
  CHECK(nodes < 25);
  CHECK(triangles < 10);
}

TEST_CASE("no ray at an edge or a corner gets out of a closed mesh") {
  Scene scene;
  SECTION("of a sphere") { add_sphere(scene, dvec3(1), Facing::kIn, 40); }
  SECTION("of a box") { add_box(scene, dvec3(0), {1, 0.7, 0.3}, dvec3(1), Facing::kIn, 16); }
  Prober prober(scene);
  for (uint32_t i = 0; i < 100000; ++i) {
    const kernel::Triangle& triangle = prober.random_triangle();
    const float along = i % 2 == 0 ? 0 : sobol_triangle_point(0, i).y;
    const glm::vec3 target = prober.scene.mesh.position(triangle.vertex[i % 3]) +
                             prober.scene.mesh.edge(triangle, i % 3) * along;
    // Some of the rays from the centre run exactly along an axis.
    const glm::vec3 origin =
        i % 5 == 0 ? glm::vec3(0) : glm::normalize(prober.random_vector()) * 0.1F;
    prober.add(origin, target - origin);
  }
  const std::vector<kernel::Hit> hits = prober.cast();
  size_t leaks = 0;
  size_t unlike = 0;
  for (size_t i = 0; i < hits.size(); ++i) {
    if (prober.rays[i].triangle == VB_NONE || prober.rays[i].blocked == 0) ++leaks;
    if (hits[i].triangle != VB_NONE && std::abs(prober.rays[i].distance - hits[i].distance) > 1e-5)
      ++unlike;
  }
  CHECK(leaks == 0);
  CHECK(unlike == 0);
}

}  // namespace vbake::test
