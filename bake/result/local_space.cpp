#include "bake/result/local_space.h"

#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "kernels/transport/sh.h"

namespace vbake {
namespace {

using Sh = std::array<float, VB_MAX_COEFFICIENTS>;

Sh evaluate(glm::vec3 direction, size_t coefficients) {
  Sh sh{};
  kernel::evaluate_sh({direction.x, direction.y, direction.z}, static_cast<uint32_t>(coefficients),
                      sh.data());
  return sh;
}

struct QuadraturePoint {
  glm::dvec3 direction;
  Sh weighted_sh;
};

// Five Gauss-Legendre heights by nine azimuths: exact on the sphere for products of five-band SH.
std::vector<QuadraturePoint> make_quadrature() {
  constexpr int kAzimuths = 9;
  constexpr double kStep = 2 * std::numbers::pi / kAzimuths;
  constexpr std::array<std::array<double, 2>, 5> kHeightsAndWeights{
      {{-0.9061798459386640, 0.2369268850561891},
       {-0.5384693101056831, 0.4786286704993665},
       {0, 0.5688888888888889},
       {0.5384693101056831, 0.4786286704993665},
       {0.9061798459386640, 0.2369268850561891}}};
  std::vector<QuadraturePoint> points;
  for (const auto& [z, weight] : kHeightsAndWeights) {
    for (int turn = 0; turn < kAzimuths; ++turn) {
      const double radius = std::sqrt(1 - z * z);
      const glm::dvec3 direction(radius * std::cos(turn * kStep), radius * std::sin(turn * kStep),
                                 z);
      Sh sh = evaluate(direction, VB_MAX_COEFFICIENTS);
      for (float& value : sh) value *= static_cast<float>(weight * kStep);
      points.push_back({direction, sh});
    }
  }
  return points;
}

// The orthogonal factor of the polar decomposition, by Newton's iteration (Higham 1986).
glm::dmat3 nearest_orthogonal(glm::dmat3 matrix) {
  for (int step = 0; step < 12; ++step) {
    matrix /= std::cbrt(std::abs(glm::determinant(matrix)));
    matrix = (matrix + glm::transpose(glm::inverse(matrix))) / 2.0;
  }
  return matrix;
}

size_t band_of(size_t coefficient) { return static_cast<size_t>(std::sqrt(coefficient)); }

}  // namespace

LocalSpace::LocalSpace(const glm::dmat3& to_world, size_t coefficients)
    : coefficients_(coefficients), sh_matrix_(coefficients * coefficients) {
  static const std::vector<QuadraturePoint> quadrature = make_quadrature();
  glm::dmat3 turn(1);
  if (std::isnormal(glm::determinant(to_world))) {
    for_normals_ = glm::transpose(to_world);
    turn = nearest_orthogonal(to_world);
  }
  for (const QuadraturePoint& point : quadrature) {
    const Sh rotated = evaluate(turn * point.direction, coefficients);
    for (size_t j = 0; j < coefficients; ++j) {
      // A rotation mixes coefficients only within a band.
      const size_t band = band_of(j);
      for (size_t k = band * band; k < (band + 1) * (band + 1); ++k) {
        sh_matrix_[j * coefficients + k] += point.weighted_sh[j] * rotated[k];
      }
    }
  }
}

glm::vec3 LocalSpace::normal(glm::vec3 world) const {
  return glm::normalize(for_normals_ * glm::dvec3(world));
}

void LocalSpace::rotate_sh(std::span<const float> world, size_t channels,
                           std::span<float> local) const {
  for (size_t j = 0; j < coefficients_; ++j) {
    for (size_t channel = 0; channel < channels; ++channel) {
      float sum = 0;
      for (size_t k = 0; k < coefficients_; ++k)
        sum += sh_matrix_[j * coefficients_ + k] * world[k * channels + channel];
      local[j * channels + channel] = sum;
    }
  }
}

}  // namespace vbake
