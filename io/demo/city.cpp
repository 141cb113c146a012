#include "io/demo/city.h"

#include <glm/glm.hpp>
#include <random>

#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr double kLot = 24;
constexpr double kStreet = 14;
constexpr uint32_t kLotsPerBlock = 4;
constexpr uint32_t kCityCameras = 16;

class CityBuilder {
 public:
  Scene build(uint32_t buildings) {
    const auto lots = static_cast<uint32_t>(std::ceil(std::sqrt(buildings)));
    const double side = lot_start(lots);
    scene_.materials.emplace_back().name = "concrete";
    scene_.materials[0].albedo = glm::vec3(0.55F);
    begin_part("Ground");
    add_face({-kStreet, 0, -kStreet}, {0, 0, side + kStreet}, {side + kStreet, 0, 0});
    for (uint32_t b = 0; b < buildings; ++b) {
      begin_part(fmt::format("Building{}", b));
      add_building({lot_start(b % lots), 0, lot_start(b / lots)});
    }
    for (uint32_t c = 0; c < kCityCameras; ++c) add_camera(c, lots);
    return std::move(scene_);
  }

 private:
  static double lot_start(uint32_t lot) {
    return lot * kLot + (lot - lot % kLotsPerBlock) * kStreet / kLotsPerBlock;
  }

  // The standard library's distributions differ between implementations; its engines do not.
  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(random_()) * 0x1p-32;
  }

  void begin_part(const std::string& name) {
    Part& part = scene_.parts.emplace_back();
    part.path = part.mesh = name;
    part.vertices.first = static_cast<uint32_t>(scene_.positions.size());
    part.triangles.first = static_cast<uint32_t>(scene_.triangles.size());
  }

  void add_face(glm::dvec3 corner, glm::dvec3 u, glm::dvec3 v) {
    const auto first = static_cast<uint32_t>(scene_.positions.size());
    scene_.positions.insert(scene_.positions.end(),
                            {corner, corner + u, corner + u + v, corner + v});
    scene_.normals.resize(first + 4, glm::normalize(glm::cross(u, v)));
    scene_.triangles.insert(scene_.triangles.end(),
                            {{first, first + 1, first + 2}, {first, first + 2, first + 3}});
    scene_.parts.back().vertices.count += 4;
    scene_.parts.back().triangles.count += 2;
  }

  // Tall buildings step back as they rise.
  void add_building(glm::dvec3 low) {
    double height = 8 + 70 * std::pow(uniform(0, 1), 4);
    for (double width = kLot; width > 6; height *= 0.6) {
      const double inset = uniform(0.5, 3);
      low += glm::dvec3(inset, 0, inset);
      width -= 2 * inset;
      const glm::dvec3 x(width, 0, 0);
      const glm::dvec3 y(0, height, 0);
      const glm::dvec3 z(0, 0, width);
      add_face(low, y, x);
      add_face(low, z, y);
      add_face(low + z, x, y);
      add_face(low + x, y, z);
      add_face(low += y, z, x);
      if (height < 14) break;
    }
  }

  void add_camera(uint32_t index, uint32_t lots) {
    const bool aerial = index % 4 == 3;
    const auto street =
        static_cast<uint32_t>(uniform(0.2, 0.8) * lots) / kLotsPerBlock * kLotsPerBlock;
    const double along = uniform(0.2, 0.8) * lot_start(lots);
    const double yaw = uniform(0, 6.283);
    Camera& camera = scene_.cameras.emplace_back();
    camera.name = fmt::format("{}{}", aerial ? "Roofs" : "Street", index);
    camera.position = {lot_start(street) - kStreet / 2, aerial ? 60 : 1.8, along};
    camera.forward = {std::sin(yaw), aerial ? -0.2 : 0.1, std::cos(yaw)};
    camera.fov = 60;
    camera.near = 0.1;
  }

  Scene scene_;
  std::mt19937 random_;
};

}  // namespace

Scene generate_city(uint32_t buildings) {
  if (buildings < 1 || buildings > 1'000'000)
    reject("--buildings must be from 1 to 1000000, not {}", buildings);
  return CityBuilder().build(buildings);
}

}  // namespace vbake
