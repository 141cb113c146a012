#include "bake/scene/wheels.h"

#include <Eigen/Eigenvalues>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>
#include <map>

#include "bake/scene/disjoint_sets.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr double kTouchMargin = 0.02;  // in piece diagonals: a hub cap may float a little
constexpr size_t kMaxWheels = 1000;

struct Piece {
  Bounds bounds;
  size_t part = 0;
  std::vector<std::pair<size_t, glm::uvec3>> triangles;  // each with its part's index

  bool touches(const Piece& other) const {
    const double margin = kTouchMargin * std::max(bounds.diagonal(), other.bounds.diagonal());
    return glm::all(glm::lessThanEqual(bounds.low - margin, other.bounds.high)) &&
           glm::all(glm::lessThanEqual(other.bounds.low - margin, bounds.high));
  }

  void absorb(const Piece& other) {
    bounds = {glm::min(bounds.low, other.bounds.low), glm::max(bounds.high, other.bounds.high)};
    triangles.insert(triangles.end(), other.triangles.begin(), other.triangles.end());
  }
};

std::vector<Piece> find_pieces(const Scene& scene, const std::vector<Role>& roles) {
  DisjointSets connected(scene.positions.size());
  std::map<uint32_t, Piece> by_root;
  for (size_t p = 0; p < roles.size(); ++p) {
    if (!roles[p].spins) continue;
    const auto own = std::span(scene.triangles)
                         .subspan(scene.parts[p].triangles.first, scene.parts[p].triangles.count);
    for (const glm::uvec3 t : own) {
      connected.join(t.x, t.y);
      connected.join(t.x, t.z);
    }
    for (const glm::uvec3 t : own) {
      if (area_vector(scene, t) == glm::dvec3(0)) continue;
      const glm::dvec3 a = scene.positions[t.x];
      const glm::dvec3 b = scene.positions[t.y];
      const glm::dvec3 c = scene.positions[t.z];
      const Piece one{{glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c))}, p, {{p, t}}};
      const auto [piece, is_new] = by_root.try_emplace(connected.root(t.x), one);
      if (!is_new) piece->second.absorb(one);
    }
  }
  std::vector<Piece> pieces;
  pieces.reserve(by_root.size());
  for (auto& [root, piece] : by_root) pieces.push_back(std::move(piece));
  std::ranges::stable_sort(pieces, std::greater(),
                           [](const Piece& p) { return p.bounds.diagonal(); });
  return pieces;
}

std::vector<Piece> join_touching(std::vector<Piece> pieces) {
  for (size_t before = 0; before != pieces.size();) {
    before = pieces.size();
    std::vector<Piece> joined;
    for (Piece& piece : pieces) {
      const auto host =
          std::ranges::find_if(joined, [&](const Piece& p) { return p.touches(piece); });
      if (host != joined.end()) {
        host->absorb(piece);
      } else {
        joined.push_back(std::move(piece));
      }
    }
    pieces = std::move(joined);
  }
  return pieces;
}

// Principal component analysis: a round surface has equal variance along two axes, and its axle is
// the third.
FoundWheel fit_axle(const Scene& scene, const Piece& piece) {
  double area = 0;
  glm::dvec3 first(0);
  glm::dmat3 second(0);
  for (const auto& [part, t] : piece.triangles) {
    const double weight = glm::length(area_vector(scene, t));
    glm::dvec3 sum(0);
    for (int corner = 0; corner < 3; ++corner) {
      const glm::dvec3 p = scene.positions[t[corner]] - piece.bounds.centre();
      sum += p;
      second += glm::outerProduct(p, p) * (weight / 12);
    }
    area += weight;
    first += sum * (weight / 3);
    second += glm::outerProduct(sum, sum) * (weight / 12);
  }
  const glm::dmat3 covariance = second / area - glm::outerProduct(first / area, first / area);
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(Eigen::Matrix3d(glm::value_ptr(covariance)));
  const Eigen::Vector3d& variances = solver.eigenvalues();
  const bool narrow = variances[2] - variances[1] < variances[1] - variances[0];

  FoundWheel wheel;
  wheel.path = scene.parts[piece.part].path;
  wheel.hub = piece.bounds.centre() + first / area;
  wheel.axle = glm::make_vec3(solver.eigenvectors().col(narrow ? 0 : 2).data());
  if (wheel.axle.x + 0.1 * wheel.axle.z + 0.01 * wheel.axle.y < 0) wheel.axle = -wheel.axle;
  wheel.round = (narrow ? variances[1] / variances[2] : variances[0] / variances[1]) > 0.8;
  return wheel;
}

}  // namespace

Wheels find_wheels(const Scene& scene, const std::vector<Role>& roles) {
  Wheels found;
  if (std::ranges::none_of(roles, &Role::spins)) return found;
  found.by_vertex.resize(scene.positions.size());
  const std::vector<Piece> pieces = join_touching(find_pieces(scene, roles));
  if (pieces.size() > kMaxWheels)
    reject("the parts that spin fall into {} wheels; at most {} can", pieces.size(), kMaxWheels);
  for (const Piece& piece : pieces) {
    FoundWheel& wheel = found.wheels.emplace_back(fit_axle(scene, piece));
    for (const auto& [part, t] : piece.triangles) {
      wheel.axle = glm::normalize(roles[part].axle.value_or(wheel.axle));
      wheel.hub = roles[part].hub.value_or(wheel.hub);
      wheel.round = wheel.round || roles[part].axle;
    }
    for (const auto& [part, t] : piece.triangles) {
      for (int corner = 0; corner < 3; ++corner) {
        const glm::dvec3 offset = scene.positions[t[corner]] - wheel.hub;
        wheel.reach = std::max(wheel.reach, glm::length(offset));
        wheel.radius = std::max(wheel.radius, glm::length(glm::cross(offset, wheel.axle)));
        found.by_vertex[t[corner]] = static_cast<uint32_t>(found.wheels.size());
      }
    }
  }
  return found;
}

std::string describe(const FoundWheel& wheel) {
  const auto show = [](glm::dvec3 v) {
    v = glm::round(v * 1e4) / 1e4 + 0.0;  // adding zero takes the sign off a zero
    return fmt::format("[{}, {}, {}]", v.x, v.y, v.z);
  };
  return fmt::format("a wheel of \"{}\" has hub = {}, axle = {} and a radius of {:.4g}{}",
                     wheel.path, show(wheel.hub), show(wheel.axle), wheel.radius,
                     wheel.round ? "" : ", but does not look round; its rule can set hub and axle");
}

}  // namespace vbake
