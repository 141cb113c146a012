#include "bake/result_file.h"

#include <glm/gtc/type_ptr.hpp>

#include "io/bad_input.h"
#include "io/hdf5_file.h"

namespace vbake {
namespace {

using Texts = std::vector<std::string>;
using Numbers = std::vector<uint64_t>;

Hdf5File::Matrix by_rows(const glm::dmat4& matrix) {
  Hdf5File::Matrix rows{};
  const glm::dmat4 transposed = glm::transpose(matrix);
  std::copy_n(glm::value_ptr(transposed), rows.size(), rows.begin());
  return rows;
}

void write_parts(Hdf5File& file, const Scene& scene) {
  const auto column = [&](const char* name, const auto& cell_of) {
    std::vector<decltype(cell_of(Part()))> cells;
    for (const Part& part : scene.parts) cells.push_back(cell_of(part));
    return Hdf5File::Column{name, cells};
  };
  file.write_table(
      "parts",
      {column("path", [](const Part& part) { return part.path; }),
       column("mesh", [](const Part& part) { return part.mesh; }),
       column("material", [&](const Part& part) { return scene.materials[part.material].name; }),
       column("first_vertex", [](const Part& part) { return uint64_t{part.vertices.first}; }),
       column("vertex_count", [](const Part& part) { return uint64_t{part.vertices.count}; }),
       column("first_triangle", [](const Part& part) { return uint64_t{part.triangles.first}; }),
       column("triangle_count", [](const Part& part) { return uint64_t{part.triangles.count}; }),
       column("world_matrix", [](const Part& part) { return by_rows(part.world); })});
}

std::vector<PartRecord> read_parts(const Hdf5File& file) {
  std::vector<Hdf5File::Column> columns{{"path", Texts()},
                                        {"mesh", Texts()},
                                        {"material", Texts()},
                                        {"first_vertex", Numbers()},
                                        {"vertex_count", Numbers()},
                                        {"first_triangle", Numbers()},
                                        {"triangle_count", Numbers()}};
  file.read_table("parts", columns);
  std::vector<PartRecord> parts;
  for (size_t p = 0; p < std::get<Texts>(columns[0].values).size(); ++p) {
    const auto text = [&](size_t c) { return std::get<Texts>(columns[c].values)[p]; };
    const auto number = [&](size_t c) {
      return static_cast<uint32_t>(std::get<Numbers>(columns[c].values)[p]);
    };
    parts.push_back({text(0), text(1), text(2), {number(3), number(4)}, {number(5), number(6)}});
  }
  return parts;
}

void write_mesh(Hdf5File& file, const Scene& scene, const std::vector<glm::vec3>& albedo) {
  file.write("mesh/positions", &scene.positions[0].x, {scene.positions.size(), 3});
  file.write("mesh/normals", &scene.normals[0].x, {scene.normals.size(), 3});
  file.write("mesh/triangles", &scene.triangles[0].x, {scene.triangles.size(), 3});
  file.write("mesh/albedo", &albedo[0].x, {albedo.size(), 3});
}

size_t count_rows(const Hdf5File& file, const std::string& name) {
  const Shape shape = file.shape(name);
  return shape.empty() ? 0 : shape[0];
}

Result read_checked(const Path& path) {
  const Hdf5File file(path, Hdf5File::Mode::kRead);
  if (!file.has_attribute("format_version"))
    reject("{}: not a vbake result: it has no format_version", path.string());
  if (const int64_t found = file.integer_attribute("format_version");
      found > kResultFormatVersion) {
    reject("{}: its format version is {}, newer than the {} that this vbake reads", path.string(),
           found, kResultFormatVersion);
  }
  Result result;
  result.header = {file.text_attribute("settings"), file.text_attribute("provenance"),
                   file.text_attribute("timings")};
  result.vertices = count_rows(file, "mesh/positions");
  result.triangles = count_rows(file, "mesh/triangles");
  result.parts = read_parts(file);
  result.source = file.read<uint8_t>("source");
  for (const std::string& name : file.list("vertex")) {
    const Shape shape = file.shape("vertex/" + name);
    if (shape.empty() || shape[0] != result.vertices) {
      reject("{}: damaged: /vertex/{} does not have a row for each vertex", path.string(), name);
    }
    result.data[name] = {{shape.begin() + 1, shape.end()}, file.read<float>("vertex/" + name)};
  }
  return result;
}

}  // namespace

void write_result(const Path& path, const Asset& asset, const std::vector<glm::vec3>& albedos,
                  const VertexData& data, const ResultHeader& header) {
  Hdf5File file(path, Hdf5File::Mode::kCreate);
  file.set_attribute("format_version", kResultFormatVersion);
  file.set_attribute("settings", header.settings);
  file.set_attribute("provenance", header.provenance);
  file.set_attribute("timings", header.timings);
  write_mesh(file, asset.scene, albedos);
  write_parts(file, asset.scene);
  for (const auto& [name, array] : data) {
    Shape shape = array.shape;
    shape.insert(shape.begin(), asset.scene.positions.size());
    file.write("vertex/" + name, array.values.data(), shape);
  }
  file.write("source", asset.glb.data(), {asset.glb.size()});
  file.close();
}

bool is_result_file(const Path& path) {
  try {
    return is_present(path) && Hdf5File(path, Hdf5File::Mode::kRead).has_attribute("provenance");
  } catch (const Hdf5Failure&) {
    return false;
  }
}

Result read_result(const Path& path) {
  try {
    return read_checked(path);
  } catch (const Hdf5Failure& problem) {
    reject("{} (it cannot be read as a vbake result)", problem.what());
  }
}

}  // namespace vbake
