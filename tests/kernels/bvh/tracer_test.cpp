// Compares the CPU's traversals with brute force and with Embree, on each instruction set.
#include "kernels/bvh/tracer.h"

#include <glm/geometric.hpp>
#include <random>

#include "kernels/bvh/triangle_boxes.h"
#include "kernels/transport/visibility.h"
#include "tests/support/baked.h"

namespace vbake::test {
namespace {

using kernel::Hit;
using kernel::Query;
using kernel::Ray;

class Soup {
 public:
  void add(dvec3 a, dvec3 b, dvec3 c, uint32_t surface = 0) {
    const auto first = static_cast<uint32_t>(vertices.size());
    for (const dvec3 corner : {a, b, c}) store(corner + shift, vertices.emplace_back().position);
    triangles.push_back({{first, first + 1, first + 2}, surface, {}, VB_NONE});
  }

  void add(const Scene& scene) {
    for (const glm::uvec3 t : scene.triangles)
      add(scene.positions[t.x], scene.positions[t.y], scene.positions[t.z]);
  }

  void add_ray(dvec3 origin, dvec3 direction, uint32_t mask = 1) {
    rays.push_back({to_kernel(origin), 0, to_kernel(glm::normalize(direction)), VB_FAR, mask});
  }

  dvec3 corner(size_t t, size_t c) const { return from_kernel(vertices[3 * t + c % 3].position); }
  dvec3 random_vector() { return {normal_(random), normal_(random), normal_(random)}; }
  double random_share() { return std::uniform_real_distribution()(random); }

  dvec3 random_point_on(size_t t) {
    return glm::mix(corner(t, 0), glm::mix(corner(t, 1), corner(t, 2), random_share()),
                    random_share());
  }

  void aim_at_triangles(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const dvec3 origin = shift + random_vector();
      add_ray(origin, random_point_on(random() % triangles.size()) - origin);
    }
  }

  // The hits of Embree, and then those of each interleaved traversal that this machine can run.
  std::vector<std::vector<Hit>> trace_all() const {
    const kernel::Geometry geometry{vertices, triangles, surfaces};
    std::vector<std::vector<Hit>> hits{
        trace(*kernel::make_embree_tracer(geometry, kernel::kCastsSolid, {}))};
    for (const kernel::Isa isa : {kernel::Isa::kAvx2, kernel::Isa::kAvx512}) {
      for (const bool splits : {false, true}) {
        if (isa <= kernel::best_isa())
          hits.push_back(trace(
              *kernel::make_interleaved_tracer(geometry, kernel::kCastsSolid, {isa, 2, splits})));
      }
    }
    return hits;
  }

  // Every traversal's hit lies between the nearest triangle that the ray may hit, given rounding,
  // and the nearest that it must.
  void check_against_brute_force(double rounding) const {
    const auto all = trace_all();
    std::vector<size_t> wrong(all.size());
    size_t sure_hits = 0;
    for (size_t r = 0; r < rays.size(); ++r) {
      const auto [least, most] = bound_distance(rays[r], rounding);
      sure_hits += most < VB_FAR ? 1 : 0;
      for (size_t way = 0; way < all.size(); ++way)
        wrong[way] += all[way][r].distance < least || all[way][r].distance > most ? 1 : 0;
    }
    CHECK(wrong == std::vector<size_t>(all.size()));
    CHECK(sure_hits > rays.size() / 4);
  }

  std::vector<kernel::Vertex> vertices;
  std::vector<kernel::Triangle> triangles;
  std::vector<kernel::Surface> surfaces{surface_in(VB_MASK_LEVELS)};
  std::vector<Ray> rays;
  dvec3 shift{0};
  std::mt19937 random;

  static kernel::Surface surface_in(uint32_t levels) {
    kernel::Surface surface{};
    surface.levels = levels;
    return surface;
  }

 private:
  // Also checks that a ray gets the same answer alone, in a queue, and from the any-hit query.
  std::vector<Hit> trace(const kernel::Tracer& tracer) const {
    std::vector<Hit> hits;
    const auto queue = std::make_unique<kernel::RayQueue>();
    size_t unlike = 0;
    for (size_t first = 0; first < rays.size(); first += VB_QUEUE_SIZE) {
      const auto count =
          static_cast<uint32_t>(std::min<size_t>(VB_QUEUE_SIZE, rays.size() - first));
      for (size_t i = 0; i < count; ++i) kernel::put_ray(queue.get(), i, &rays[first + i]);
      tracer.trace(Query::kClosest, *queue, count);
      for (size_t i = 0; i < count; ++i) hits.push_back(kernel::get_hit(queue.get(), i));
      tracer.trace(Query::kAny, *queue, count);
      for (size_t i = 0; i < count; ++i) {
        const Hit alone = tracer.trace(Query::kClosest, rays[first + i]);
        const Hit& hit = hits[first + i];
        if (alone.triangle != hit.triangle || alone.distance != hit.distance || alone.u != hit.u ||
            (queue->triangle[i] == VB_NONE) != (hit.triangle == VB_NONE))
          ++unlike;
      }
    }
    CHECK(unlike == 0);
    return hits;
  }

  std::pair<double, double> bound_distance(const Ray& ray, double rounding) const {
    const dvec3 origin = from_kernel(ray.origin);
    const dvec3 direction = from_kernel(ray.direction);
    double least = VB_FAR;
    double most = VB_FAR;
    for (size_t t = 0; t < triangles.size(); ++t) {
      if (!kernel::matches_mask(&surfaces[triangles[t].surface], ray.mask)) continue;
      const std::array corners{corner(t, 0) - origin, corner(t, 1) - origin, corner(t, 2) - origin};
      const dvec3 normal =
          glm::normalize(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
      const double cosine = glm::dot(normal, direction);
      if (!(std::abs(cosine) > 0)) continue;
      double inside = HUGE_VAL;  // how far inside its edges the triangle is hit, as the ray sees it
      for (size_t c = 0; c < 3 && inside > -rounding; ++c) {
        const dvec3 across = glm::cross(direction, corners[(c + 1) % 3] - corners[c]);
        inside = std::min(
            inside, -std::copysign(1, cosine) * glm::dot(corners[c], across) / glm::length(across));
      }
      const double distance = glm::dot(normal, corners[0]) / cosine;
      const double slack = rounding / std::abs(cosine);
      if (inside > -rounding && distance > -slack) least = std::min(least, distance - slack);
      if (inside > rounding && distance > slack) most = std::min(most, distance + slack);
    }
    return {least, most};
  }

  std::normal_distribution<double> normal_;
};

}  // namespace

TEST_CASE("every traversal hits what brute force hits") {
  Soup soup;
  const double away = GENERATE(0, 1000);
  soup.shift = dvec3(1, -0.7, 0.4) * away;
  SECTION("among slivers, and triangles with no area") {
    for (int i = 0; i < 200; ++i) {
      const dvec3 from = soup.random_vector();
      const dvec3 to = soup.random_vector();
      soup.add(from, to, to + soup.random_vector() * (i % 2 == 0 ? 5e-4 : 0.3));
      if (i % 10 == 0) soup.add(from, to, to);
      if (i % 10 == 1) soup.add(from, from, from);
    }
    soup.aim_at_triangles(600);
  }
  SECTION("on a cone, whose nodes have turned boxes") {
    const auto rim = [](int i) {
      return dvec3(std::cos(i * M_PI / 500), 0, std::sin(i * M_PI / 500));
    };
    for (int i = 0; i < 1000; ++i) soup.add({0.1, 1, 0.2}, rim(i), rim(i + 1));
    soup.aim_at_triangles(away == 0 ? 300 : 0);
    for (int i = 0; i < 100; ++i) soup.add_ray(soup.shift + rim(i) * 0.5, kY);
    if (away > 0) soup.add(-9.0 * kX + 2.0 * kY, {9, 2, 9}, {9, 2, -9});
  }
  SECTION("along the axes, and in the planes of boxes") {
    Scene scene;
    add_box(scene, dvec3(0), dvec3(1), dvec3(1), Facing::kIn, 4);
    soup.add(scene);
    for (int i = 0; i < 600; ++i) {
      dvec3 direction(i % 4 < 2 ? 0.0 : -0.0);
      direction[i % 3] = i % 2 == 0 ? 1 : -1;
      dvec3 origin = glm::clamp(soup.random_vector() / 2.0, -0.9, 0.9);
      if (i % 5 == 0) origin[(i + 1) % 3] = 0.5;
      soup.add_ray(soup.shift + origin, direction);
    }
  }
  SECTION("with masks") {
    soup.surfaces = {Soup::surface_in(1), Soup::surface_in(2), Soup::surface_in(3)};
    for (uint32_t i = 0; i < 150; ++i)
      soup.add(soup.random_vector(), soup.random_vector(), soup.random_vector(), i % 3);
    soup.aim_at_triangles(600);
    for (size_t r = 0; r < soup.rays.size(); r += 2) soup.rays[r].mask = 2;
  }
  soup.check_against_brute_force(1e-5 + 1e-6 * away);
}

TEST_CASE("no traversal lets a ray out through an edge or a corner") {
  Scene scene;
  SECTION("of a sphere") { add_sphere(scene, dvec3(1), Facing::kIn, 24); }
  SECTION("of a box") { add_box(scene, dvec3(0), {1, 0.7, 0.3}, dvec3(1), Facing::kIn, 8); }
  Soup soup;
  soup.shift = dvec3(GENERATE(0, 300));
  soup.add(scene);
  for (size_t i = 0; i < 5000; ++i) {
    const size_t t = soup.random() % soup.triangles.size();
    const dvec3 origin =
        soup.shift + (i % 5 == 0 ? dvec3(0) : glm::normalize(soup.random_vector()) * 0.1);
    const double along = i % 2 == 0 ? 0 : soup.random_share();
    soup.add_ray(origin, glm::mix(soup.corner(t, i), soup.corner(t, i + 1), along) - origin);
  }
  const auto all = soup.trace_all();
  for (size_t way = 1; way < all.size(); ++way) {
    CHECK(std::ranges::count(all[way], VB_NONE, &Hit::triangle) == 0);
    // The tree's width and its splits change nothing.
    CHECK(std::ranges::equal(all[way], all[1], {}, &Hit::triangle, &Hit::triangle));
  }
}

TEST_CASE("no ray hits the sliver that it left") {
  Soup soup;
  Scene scene;
  for (int i = 0; i < 100; ++i) {
    const dvec3 from = soup.random_vector() * 0.3;
    const dvec3 to = soup.random_vector() * 0.3;
    scene.positions.insert(scene.positions.end(),
                           {from, to, to + soup.random_vector() * (i % 2 == 0 ? 1e-4 : 1e-6)});
    scene.triangles.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
  }
  scene.normals.assign(scene.positions.size(), kY);
  scene.materials.emplace_back();
  scene.parts.emplace_back().flat = true;
  scene.parts[0].vertices.count = 300;
  scene.parts[0].triangles.count = 100;
  const KernelScene prepared = prepare_scene(scene, {});
  const kernel::World world = prepared.world();
  soup.vertices = prepared.mesh.vertices;
  soup.triangles = prepared.mesh.triangles;
  for (uint32_t i = 0; i < 10000; ++i) {
    const kernel::LightPath path =
        kernel::start_path(&world, &soup.triangles[i % 100], sobol_triangle_point(1, i), 2, i);
    soup.rays.push_back(kernel::make_ray(&world, &path, path.direction));
  }
  for (const std::vector<Hit>& hits : soup.trace_all()) {
    size_t own = 0;
    for (uint32_t i = 0; i < hits.size(); ++i) own += hits[i].triangle == i % 100 ? 1 : 0;
    CHECK(own == 0);
  }
}

TEST_CASE("a ray that enters every box of a deep tree finds the nearest triangle") {
  Soup soup;
  SECTION("of very many copies") {
    for (int i = 0; i < 3000; ++i) soup.add({-1, 1, -1}, {1, 1, -1}, {0, 1, 1});
  }
  SECTION("of ever larger ones") {
    for (int i = 0; i < 1500; ++i) {
      const double size = std::pow(1.02, i);
      soup.add(dvec3(-1, 1, -1) * size, dvec3(1, 1, -1) * size, dvec3(0, 1, 1) * size);
    }
  }
  for (int i = 0; i < 70; ++i) soup.add_ray(dvec3(0), kY + soup.random_vector() * 0.05);
  const auto all = soup.trace_all();
  for (size_t way = 1; way < all.size(); ++way)
    CHECK(std::ranges::count(all[way], 0U, &Hit::triangle) == 70);
}

TEST_CASE("a triangle's piece that is split again has a box on each side, though it may miss one") {
  const kernel::Corners corners{glm::vec3(0), glm::vec3(4, 0, 4), glm::vec3(4, 0, 3.9F)};
  const RTCBuildPrimitive box{0, 0, 0, 0, 4, 0, 1, 0};
  const auto sides = kernel::split_triangle(corners, box, 0, 3);
  for (const RTCBounds& side : sides) {
    CHECK(side.lower_y <= side.upper_y);
    CHECK(side.lower_z <= side.upper_z);
  }
  CHECK(sides[0].lower_x == 0);
  CHECK(sides[1].lower_x == 3);
  CHECK(sides[1].upper_x == 4);
}

}  // namespace vbake::test
