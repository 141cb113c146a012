// vbake's commands as functions, installed as <vbake/commands.h>. Each takes the flags of its
// command by name, with the same defaults. Bad input throws std::invalid_argument with the
// command's message, and a failing machine throws another std::exception. Members are only ever
// added at the end of a struct.
#pragma once

#include <memory>
#include <string_view>

#include "bake.h"

namespace vbake {
struct Result;
}

namespace vbake::library {

// A flag without its dashes, and its value as it would be typed: {"refine", "10%"} or
// {"sun", "1,2,0"}. A switch is "true" or "false".
struct Flag {
  std::string name;
  std::string value;
};

// A flag may be repeated, as on the command line.
using Flags = std::vector<Flag>;

struct Request {
  Flags flags{};
  // The keys of each [[rule]] and [[pose]] table. They follow those of the flag `config`.
  std::vector<Flags> rules{};
  std::vector<Flags> poses{};
  // A bake calls this with the running pass and the fraction that is done, from any of its threads
  // but one at a time. Return false to cancel: the bake then throws Cancelled, and writes nothing.
  std::function<bool(const std::string& pass, double done)> progress{};
  // The default of the flag `worker`: a vbake command of this build, for the other executors.
  std::filesystem::path worker = "vbake";
};

// A mesh of triangles, with three numbers for each vertex or triangle. Both of its sides can be
// baked, as with a PLY file.
struct NamedMesh {
  std::string name{};  // its part's path, which rules and poses match
  std::span<const double> positions{};
  std::span<const uint32_t> indices{};
  std::span<const float> normals{};  // without them, the mesh is smooth
  std::span<const float> colors{};   // linear RGB, which multiplies `albedo`
  Triple albedo{0.5, 0.5, 0.5};
  Triple emission{0, 0, 0};  // radiance
};

// One primitive of one drawn node, as a range of a result's vertices and of its triangles.
struct Part {
  std::string path;
  std::string mesh;
  std::string material;
  uint32_t first_vertex = 0;
  uint32_t vertex_count = 0;
  uint32_t first_triangle = 0;
  uint32_t triangle_count = 0;
  std::array<double, 16> world_matrix{};  // by columns
};

// A vertex that `refine` has added, at a point of one of the source's triangles.
struct NewVertex {
  uint32_t index = 0;
  uint32_t source_triangle = 0;
  std::array<uint32_t, 3> corners{};
  Triple barycentrics{};
};

// One output's values. `shape` begins with the number of vertices.
struct Output {
  std::string name;
  std::vector<size_t> shape;
  std::span<const float> values;
  std::span<const float> noise;  // one standard deviation for each vertex, or empty
};

// All that a result file holds, in memory. It never changes, so copies are cheap and any number of
// threads may read it. Its spans last as long as any copy does.
class Result {
 public:
  // Reads an .h5 file.
  explicit Result(const std::filesystem::path& file);

  // The mesh in world space, with three numbers for each vertex or triangle.
  std::span<const double> positions() const;
  std::span<const float> normals() const;
  std::span<const float> albedo() const;
  std::span<const uint32_t> triangles() const;
  std::vector<Part> parts() const;
  std::vector<NewVertex> new_vertices() const;

  std::vector<Output> outputs() const;
  Output output(const std::string& name) const;

  // Each is the text of a JSON object.
  const std::string& settings() const;
  const std::string& provenance() const;

  // Writes an .h5 file.
  void save(const std::filesystem::path& file) const;

 private:
  friend struct ResultAccess;
  explicit Result(std::shared_ptr<const vbake::Result> content) : content_(std::move(content)) {}

  std::shared_ptr<const vbake::Result> content_;
};

struct Baked {
  Result result;
  std::vector<std::string> notes;
  std::string report;  // what the command prints with --json
};

struct Verdict {
  bool passed = false;  // whether the command would exit with 0
  std::string report;   // what it prints with --json
};

// `vbake bake`, where the flag `output` may be left out.
Baked bake_file(const std::filesystem::path& asset, const Request& request = {});
Baked bake_meshes(std::span<const NamedMesh> meshes, const Request& request = {});

// `vbake check --parts`.
Verdict check_file(const std::filesystem::path& asset, const Request& request = {});

// `vbake export`. Returns its notes.
std::vector<std::string> export_result(const Result& result, const Flags& flags);

// `vbake relight`, where the flag `output` may be left out.
Baked relight(const Result& result, const Flags& flags);

// `vbake diff`, of two results, digests or folders. The reports call the file `after` by `name`, if
// that is given.
Verdict diff(const std::filesystem::path& before, const std::filesystem::path& after,
             const Flags& flags = {}, const std::string& name = {});

// `vbake diff --accept`: writes the digest of `after` to `baseline`.
void accept(const std::filesystem::path& baseline, const std::filesystem::path& after);

struct FlagInfo {
  std::string name;
  std::string form;  // of its value, such as "N" or "V|R,G,B"; empty for a switch
  std::string help;
  bool repeats = false;  // whether each use adds an item
};

// The flags of "bake", "check", "export", "relight" or "diff", or the keys of a "rule" or a "pose".
std::vector<FlagInfo> list_flags(std::string_view command);

std::string version();

}  // namespace vbake::library
