#include "bake/report/own_sky.h"

#include <Eigen/Cholesky>

#include "bake/scene/sky.h"
#include "bake/settings/outputs.h"
#include "io/json_text.h"

namespace vbake {
namespace {

constexpr size_t kFittedVertices = 20000;
constexpr double kSkyDamping = 1e-4;  // for the directions that no vertex sees

std::vector<glm::vec3> fit_sky(const Result& result) {
  const VertexArray& transfer = result.data.at(kTransferSh);
  const std::vector<float>& light = result.data.at(kIllumination).values;
  const auto lamps = result.data.find(kIlluminationLights);
  const auto count = static_cast<Eigen::Index>(transfer.shape[0]);
  std::vector<glm::vec3> sky(transfer.shape[0]);
  for (size_t c = 0; c < 3; ++c) {
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(count, count);
    Eigen::VectorXd moments = Eigen::VectorXd::Zero(count);
    Eigen::VectorXd row(count);
    for (size_t v = 0; v < result.positions.size();
         v += result.positions.size() / kFittedVertices + 1) {
      for (size_t k = 0; k < sky.size(); ++k)
        row[static_cast<Eigen::Index>(k)] = transfer.values[3 * (v * sky.size() + k) + c];
      const double of_sky =
          light[3 * v + c] - (lamps == result.data.end() ? 0 : lamps->second.values[3 * v + c]);
      if (!std::isfinite(of_sky + row.sum())) continue;
      gram.noalias() += row * row.transpose();
      moments += row * of_sky;
    }
    gram.diagonal().array() += kSkyDamping * gram(0, 0) + 1e-30;
    const Eigen::VectorXd solved = gram.llt().solve(moments);
    for (size_t k = 0; k < sky.size(); ++k)
      sky[k][static_cast<int>(c)] = static_cast<float>(solved[static_cast<Eigen::Index>(k)]);
  }
  return sky;
}

}  // namespace

std::vector<glm::vec3> recover_sky(const Result& result) {
  if (!result.data.contains(kTransferSh)) return {};
  return with_error_context(result.path.string() + ": damaged", [&] {
    const auto recorded = nlohmann::json::parse(result.header.settings);
    if (!recorded.contains("sky") || recorded["sky"].is_string())
      return result.data.contains(kIllumination) ? fit_sky(result) : std::vector<glm::vec3>();
    const auto [red, green, blue] = recorded["sky"].get<std::array<double, 3>>();
    Settings plain;
    plain.sky = {red, green, blue};
    plain.sky_intensity = recorded.value("sky-intensity", 1.0);
    return project_sky(plain, result.data.at(kTransferSh).shape[0]);
  });
}

}  // namespace vbake
