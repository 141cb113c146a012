// Catch2 2 and 3 differ in their headers.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

namespace vbake::test {

inline auto near(double value, double margin) {
#if __has_include(<catch2/catch_test_macros.hpp>)
  using Catch::Approx;
#endif
  return Approx(value).epsilon(0).margin(margin);
}

inline bool has(const std::string& text, const std::string& piece) {
  return text.find(piece) != std::string::npos;
}

}  // namespace vbake::test
