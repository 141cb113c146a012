// The bake for other programs, installed as <vbake/bake.h>. Members are only ever added at the end
// of a struct. Bad input throws std::invalid_argument, and a failing machine another
// std::exception.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace vbake::library {

using Triple = std::array<double, 3>;

// Each is the flag of that name, with its default.
struct Options {
  uint32_t samples = 64;
  uint32_t bounces = 3;
  uint32_t bands = 3;
  uint32_t seed = 0;
  std::string fit = "surface";
  std::vector<std::string> outputs{};  // the usual five, if it is empty
  Triple sky{1, 1, 1};
  std::filesystem::path sky_picture{};
  std::optional<Triple> sun{};
  Triple sun_color{1, 1, 1};
  bool ground = false;
  std::string glass = "tinted";
  std::optional<Triple> albedo{};
  std::optional<double> max_distance{};
  std::vector<std::string> devices{};
  uint32_t threads = 0;
  std::filesystem::path work{};
  // Told the pass and the share that is done, by one thread at a time. It returns false to cancel.
  std::function<bool(const std::string& pass, double done)> progress{};
};

// Thrown when `progress` has returned false.
struct Cancelled {};

// In world space, with three numbers for each vertex or triangle. Without normals it is shaded
// flat.
struct Mesh {
  std::span<const float> positions{};
  std::span<const float> normals{};
  std::span<const uint32_t> indices{};
  Triple albedo{0.5, 0.5, 0.5};
};

// `shape` begins with the number of vertices: those of each mesh in turn.
struct Values {
  std::vector<size_t> shape;
  std::vector<float> values;
};

// By the outputs' names.
std::map<std::string, Values> bake(std::span<const Mesh> meshes, const Options& options = {});

// As `vbake bake ASSET -o OUTPUT...` does. Returns its notes.
std::vector<std::string> bake(const std::filesystem::path& asset,
                              const std::vector<std::filesystem::path>& outputs,
                              const Options& options = {});

// The outputs of a result's file.
std::map<std::string, Values> read_result(const std::filesystem::path& result);

}  // namespace vbake::library
