#pragma once

#include <span>

#include "commands/bake.h"
#include "tests/support/catch.h"
#include "tests/support/scenes.h"

namespace vbake::test {

// A scene's bake, read by part.
class Baked {
 public:
  Baked(const Scene& scene, const Settings& settings, RunOptions options = {});

  const VertexData& data() const { return bake_.data; }
  const Bake& report() const { return bake_; }

  std::span<const float> at(const std::string& output, size_t vertex) const;
  double mean(const std::string& output, size_t part, size_t column = 0) const;
  double least(const std::string& output, size_t part, size_t column = 0) const;
  double most(const std::string& output, size_t part, size_t column = 0) const;
  dvec3 mean3(const std::string& output, size_t part) const;

  // The note that has `words` in it, or else nothing.
  std::string note_with(const std::string& words) const;

 private:
  std::vector<float> column_of(const std::string& output, size_t part, size_t column) const;

  std::vector<Part> parts_;
  Bake bake_;
};

// Settings with the fit that $VBAKE_TEST_FIT names, or else the area fit.
Settings with_samples(uint32_t samples, uint32_t bounces = 3);

Rule rule_for(const std::string& path);

void check_near(dvec3 found, dvec3 expected, double margin);
double rmse(const std::vector<float>& a, const std::vector<float>& b);
bool same_bits(const VertexData& a, const VertexData& b);
bool all_finite(const VertexData& data);

// SH basis function `k`, from std::assoc_legendre and so independent of the kernels' basis.
double reference_sh(size_t k, dvec3 direction);

}  // namespace vbake::test
