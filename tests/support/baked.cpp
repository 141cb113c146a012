#include "tests/support/baked.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "tests/support/test_device.h"

namespace vbake::test {

Baked::Baked(const Scene& scene, const Settings& settings, RunOptions options)
    : parts_(scene.parts) {
  if (options.devices.empty()) options.devices = {test_device()};
  bake_ = bake_scene(scene, settings, options);
}

std::span<const float> Baked::at(const std::string& output, size_t vertex) const {
  const VertexArray& array = data().at(output);
  return std::span(array.values).subspan(vertex * array.width(), array.width());
}

std::vector<float> Baked::column_of(const std::string& output, size_t part, size_t column) const {
  std::vector<float> values;
  for (size_t v = parts_.at(part).vertices.first; v < parts_[part].vertices.end(); ++v)
    values.push_back(at(output, v)[column]);
  return values;
}

double Baked::mean(const std::string& output, size_t part, size_t column) const {
  const std::vector<float> values = column_of(output, part, column);
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double Baked::least(const std::string& output, size_t part, size_t column) const {
  return std::ranges::min(column_of(output, part, column));
}

double Baked::most(const std::string& output, size_t part, size_t column) const {
  return std::ranges::max(column_of(output, part, column));
}

dvec3 Baked::mean3(const std::string& output, size_t part) const {
  return {mean(output, part, 0), mean(output, part, 1), mean(output, part, 2)};
}

std::string Baked::note_with(const std::string& words) const {
  const auto found =
      std::ranges::find_if(bake_.notes, [&](const std::string& note) { return has(note, words); });
  return found == bake_.notes.end() ? "" : *found;
}

Settings with_samples(uint32_t samples, uint32_t bounces) {
  Settings settings;
  const char* fit = std::getenv("VBAKE_TEST_FIT");
  set_setting(settings, "fit", fit != nullptr ? fit : "area");
  settings.samples = samples;
  settings.bounces = bounces;
  return settings;
}

Rule rule_for(const std::string& path) {
  Rule rule;
  rule.origin = "a test";
  rule.paths = {path};
  return rule;
}

void check_near(dvec3 found, dvec3 expected, double margin) {
  for (int c = 0; c < 3; ++c) {
    CAPTURE(c);
    CHECK(found[c] == near(expected[c], margin));
  }
}

double rmse(const std::vector<float>& a, const std::vector<float>& b) {
  REQUIRE(a.size() == b.size());
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += std::pow(a[i] - b[i], 2);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

bool same_bits(const VertexData& a, const VertexData& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) {
    return x.first == y.first && std::ranges::equal(std::as_bytes(std::span(x.second.values)),
                                                    std::as_bytes(std::span(y.second.values)));
  });
}

bool all_finite(const VertexData& data) {
  return std::ranges::all_of(data, [](const auto& output) {
    return std::ranges::all_of(output.second.values, [](float x) { return std::isfinite(x); });
  });
}

double reference_sh(size_t k, dvec3 direction) {
  const auto band = static_cast<unsigned>(std::sqrt(k));
  const int order = static_cast<int>(k - band * band - band);
  const auto m = static_cast<unsigned>(std::abs(order));
  const double scale = std::sqrt((2 * band + 1) / (4 * std::numbers::pi) *
                                 std::tgamma(band - m + 1) / std::tgamma(band + m + 1));
  const double turn = m * std::atan2(direction.y, direction.x);
  const double wave = std::numbers::sqrt2 * (order < 0 ? std::sin(turn) : std::cos(turn));
  return scale * std::assoc_legendre(band, m, std::clamp(direction.z, -1.0, 1.0)) *
         (order == 0 ? 1 : wave);
}

}  // namespace vbake::test
