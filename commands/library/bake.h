// A bake with the most common options, installed as <vbake/bake.h>. <vbake/commands.h> has all the
// others. Bad input throws std::invalid_argument, and a failing machine another std::exception.
// Members are only ever added at the end of a struct.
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

// Each option matches the `vbake bake` flag of the same name, and but for `samples` has the same
// default.
struct Options {
  uint32_t samples = 64;  // 0 chooses by the size of the mesh, as leaving the flag out does
  uint32_t bounces = 3;
  uint32_t bands = 3;
  uint32_t seed = 0;
  std::string fit = "surface";
  std::vector<std::string> outputs{};  // empty selects the five default outputs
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
  // Called with the running pass and the fraction of the bake that is done, by one thread at a
  // time. Return false to cancel.
  std::function<bool(const std::string& pass, double done)> progress{};
};

// Thrown when `progress` has returned false. It is no failure, and so not a std::exception.
struct Cancelled {};

// A triangle mesh in world space, with three numbers for each vertex or triangle. A mesh without
// normals is shaded flat.
struct Mesh {
  std::span<const float> positions{};
  std::span<const float> normals{};
  std::span<const uint32_t> indices{};
  Triple albedo{0.5, 0.5, 0.5};
};

// One output's values. `shape` begins with the number of vertices, which come mesh by mesh.
struct Values {
  std::vector<size_t> shape;
  std::vector<float> values;
};

// Bakes the meshes as one scene, and returns each output by name.
std::map<std::string, Values> bake(std::span<const Mesh> meshes, const Options& options = {});

// Bakes a file as `vbake bake ASSET -o OUTPUT...` does, and returns the bake's notes.
std::vector<std::string> bake(const std::filesystem::path& asset,
                              const std::vector<std::filesystem::path>& outputs,
                              const Options& options = {});

// Reads a result file, and returns each output by name.
std::map<std::string, Values> read_result(const std::filesystem::path& result);

}  // namespace vbake::library
