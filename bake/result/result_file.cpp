#include "bake/result/result_file.h"

#include <cstring>
#include <glm/gtc/type_ptr.hpp>

#include "bake/settings/outputs.h"
#include "bake/settings/settings_json.h"
#include "io/bad_input.h"
#include "io/hdf5_file.h"
#include "io/json_text.h"
#include "io/refinement.h"

namespace vbake {
namespace {

using Texts = std::vector<std::string>;
using Numbers = std::vector<uint64_t>;
using Matrices = std::vector<Hdf5File::Matrix>;

Hdf5File::Matrix to_row_major(const glm::dmat4& matrix) {
  Hdf5File::Matrix rows{};
  const glm::dmat4 transposed = glm::transpose(matrix);
  std::copy_n(glm::value_ptr(transposed), rows.size(), rows.begin());
  return rows;
}

void write_parts(Hdf5File& file, std::span<const PartRecord> parts) {
  const auto column = [&](const char* name, const auto& cell_of) {
    std::vector<decltype(cell_of(PartRecord()))> cells;
    for (const PartRecord& part : parts) cells.push_back(cell_of(part));
    return Hdf5File::Column{name, cells};
  };
  using P = const PartRecord&;
  file.write_table("parts",
                   {column("path", [](P part) { return part.path; }),
                    column("mesh", [](P part) { return part.mesh; }),
                    column("material", [](P part) { return part.material; }),
                    column("first_vertex", [](P part) { return uint64_t{part.vertices.first}; }),
                    column("vertex_count", [](P part) { return uint64_t{part.vertices.count}; }),
                    column("first_triangle", [](P part) { return uint64_t{part.triangles.first}; }),
                    column("triangle_count", [](P part) { return uint64_t{part.triangles.count}; }),
                    column("world_matrix", [](P part) { return to_row_major(part.world); })});
}

std::vector<PartRecord> read_parts(const Hdf5File& file) {
  std::vector<Hdf5File::Column> columns{{"path", Texts()},
                                        {"mesh", Texts()},
                                        {"material", Texts()},
                                        {"first_vertex", Numbers()},
                                        {"vertex_count", Numbers()},
                                        {"first_triangle", Numbers()},
                                        {"triangle_count", Numbers()},
                                        {"world_matrix", Matrices()}};
  file.read_table("parts", columns);
  std::vector<PartRecord> parts;
  for (size_t p = 0; p < std::get<Texts>(columns[0].values).size(); ++p) {
    const auto text = [&](size_t c) { return std::get<Texts>(columns[c].values)[p]; };
    const auto number = [&](size_t c) {
      return static_cast<uint32_t>(
          std::min<uint64_t>(std::get<Numbers>(columns[c].values)[p], INT32_MAX));
    };
    parts.push_back(
        {text(0),
         text(1),
         text(2),
         {number(3), number(4)},
         {number(5), number(6)},
         glm::transpose(glm::make_mat4(std::get<Matrices>(columns[7].values)[p].data()))});
  }
  return parts;
}

template <class Row, class Scalar = typename Row::value_type>
std::vector<Row> read_rows(const Hdf5File& file, const std::string& name,
                           std::optional<size_t> count = {}) {
  const Shape shape = file.shape(name);
  if (shape.size() != 2 || shape[0] == 0 ||
      shape != Shape{count.value_or(shape[0]), sizeof(Row) / sizeof(Scalar)})
    reject("/{} has the wrong shape", name);
  const std::vector<Scalar> scalars = file.read<Scalar>(name);
  std::vector<Row> rows(shape[0]);
  std::memcpy(static_cast<void*>(rows.data()), scalars.data(), rows.size() * sizeof(Row));
  return rows;
}

bool has_shape_of(const Output& output, const Shape& shape) {
  return std::ranges::any_of(std::array<size_t, 4>{4, 9, 16, 25}, [&](size_t coefficients) {
    return shape == output.shape(coefficients);
  });
}

// Other tools may add datasets of their own, which are skipped.
void read_outputs(const Hdf5File& file, Result& result) {
  const Texts with_vertex_noise =
      std::ranges::count(file.list("/"), "vertex_noise") > 0 ? file.list("vertex_noise") : Texts();
  for (const std::string& name : file.list("vertex")) {
    const Output* output = find_output(name);
    if (output == nullptr) continue;
    const Shape shape = file.shape("vertex/" + name);
    if (shape.empty() || shape[0] != result.positions.size() ||
        !has_shape_of(*output, {shape.begin() + 1, shape.end()}))
      reject("/vertex/{} has the wrong shape", name);
    result.data[name] = {{shape.begin() + 1, shape.end()}, file.read<float>("vertex/" + name)};
    Noise& noise = result.noise[name];
    noise.parts = read_rows<PartNoise, float>(file, "noise/" + name, result.parts.size());
    if (std::ranges::count(with_vertex_noise, name) == 0) continue;
    if (file.shape("vertex_noise/" + name) != Shape{result.positions.size()})
      reject("/vertex_noise/{} has the wrong shape", name);
    noise.vertices = file.read<float>("vertex_noise/" + name);
  }
  if (result.data.empty()) reject("it has no output");
}

void require_consistent(const Result& result) {
  for (const std::string* text :
       {&result.header.settings, &result.header.provenance, &result.header.timings}) {
    if (!parse_shallow<nlohmann::json>(*text).is_object())
      reject("a root attribute is not a JSON object");
  }
  if (!std::ranges::all_of(result.positions,
                           [](glm::dvec3 p) { return std::isfinite(glm::length(p)); }))
    reject("a position is NaN or infinite");
  size_t vertices = 0;
  size_t triangles = 0;
  std::set<std::string> paths;
  for (const PartRecord& part : result.parts) {
    if (part.vertices.first != vertices || part.vertices.count == 0 ||
        part.triangles.first != triangles || part.triangles.end() > result.triangles.size() ||
        !paths.insert(part.path).second)
      reject("part \"{}\" does not follow on from those before it", part.path);
    vertices += part.vertices.count;
    for (; triangles < part.triangles.end(); ++triangles) {
      if (glm::any(glm::greaterThanEqual(result.triangles[triangles] - part.vertices.first,
                                         glm::uvec3(part.vertices.count))))
        reject("a triangle of \"{}\" has a vertex that is not its own", part.path);
    }
  }
  if (vertices != result.positions.size() || triangles != result.triangles.size())
    reject("its parts do not add up to its mesh");
}

void write_new_vertices(Hdf5File& file, std::span<const NewVertex> vertices) {
  std::vector<uint32_t> indices;
  std::vector<uint32_t> triangles;
  std::vector<glm::uvec3> corners;
  std::vector<glm::dvec3> weights;
  for (const NewVertex& vertex : vertices) {
    indices.push_back(vertex.index);
    triangles.push_back(vertex.source_triangle);
    corners.push_back(vertex.corners);
    weights.push_back(vertex.weights);
  }
  file.write("new_vertices/index", indices.data(), {vertices.size()});
  file.write("new_vertices/source_triangle", triangles.data(), {vertices.size()});
  file.write("new_vertices/corners", &corners[0].x, {vertices.size(), 3});
  file.write("new_vertices/barycentrics", &weights[0].x, {vertices.size(), 3});
}

std::vector<NewVertex> read_new_vertices(const Hdf5File& file) {
  const auto corners = read_rows<glm::uvec3>(file, "new_vertices/corners");
  const auto weights = read_rows<glm::dvec3>(file, "new_vertices/barycentrics", corners.size());
  const auto indices = file.read<uint32_t>("new_vertices/index");
  const auto triangles = file.read<uint32_t>("new_vertices/source_triangle");
  if (indices.size() != corners.size() || triangles.size() != corners.size())
    reject("the datasets of /new_vertices differ in length");
  std::vector<NewVertex> vertices;
  vertices.reserve(corners.size());
  for (size_t v = 0; v < corners.size(); ++v) {
    const glm::dvec3 w = weights[v];
    if (std::min({w.x, w.y, w.z}) < 0 || !(std::abs(w.x + w.y + w.z - 1) < 1e-6))
      reject("new vertex {} lies outside its triangle", indices[v]);
    vertices.push_back({indices[v], triangles[v], corners[v], w});
  }
  return vertices;
}

void write_basis(Hdf5File& file, const UpdateBasis& basis) {
  const auto write = [&](const char* name, const auto& values) {
    file.write(name, values.data(), {values.size()});
  };
  const auto [rays_per_area, size_padding, points_per_share] = basis.setup.survey;
  write("update/survey",
        std::array{basis.kernel_scale, rays_per_area, size_padding, points_per_share});
  write("update/eye_weights", basis.setup.eye_weights);
  write("update/turned_vertices", basis.setup.turned_vertices);
  write("update/drift", basis.drift);
  write("update/light_shares", basis.light_shares);
}

UpdateBasis read_basis(const Hdf5File& file, size_t vertices) {
  const std::vector<double> survey = file.read<double>("update/survey");
  if (survey.size() != 4) reject("/update/survey has the wrong shape");
  UpdateBasis basis{{file.read<uint32_t>("update/turned_vertices"),
                     {survey[1], survey[2], survey[3]},
                     file.read<float>("update/eye_weights")},
                    survey[0],
                    file.read<float>("update/drift"),
                    file.read<float>("update/light_shares")};
  const auto is_amount = [](double x) { return x >= 0 && std::isfinite(x); };
  if (!std::ranges::all_of(survey, is_amount) || !std::ranges::all_of(basis.drift, is_amount) ||
      !std::ranges::all_of(basis.setup.eye_weights, is_amount) ||
      (!basis.drift.empty() && basis.drift.size() != vertices) ||
      std::ranges::any_of(basis.setup.turned_vertices, [&](uint32_t v) { return v >= vertices; }))
    reject("/update does not fit its mesh");
  return basis;
}

Result read_content(const Hdf5File& file, int64_t version) {
  Result result;
  result.header = {file.text_attribute("settings"), file.text_attribute("provenance"),
                   file.text_attribute("timings")};
  result.parts = read_parts(file);
  result.positions = read_rows<glm::dvec3>(file, "mesh/positions");
  result.normals = read_rows<glm::vec3>(file, "mesh/normals", result.positions.size());
  result.albedos = read_rows<glm::vec3>(file, "mesh/albedo", result.positions.size());
  result.triangles = read_rows<glm::uvec3>(file, "mesh/triangles");
  require_consistent(result);
  read_outputs(file, result);
  result.source = file.read<uint8_t>("source");
  if (version >= 2) result.new_vertices = read_new_vertices(file);
  // In an older result, the group can only be another tool's. An older `relight` drops it.
  if (!nlohmann::json::parse(result.header.provenance).contains("named_files") ||
      std::ranges::count(file.list("/"), "update") == 0)
    return result;
  result.basis = read_basis(file, result.positions.size());
  result.sun_light = file.read<float>("update/sun_light");
  if (!result.sun_light.empty() && result.sun_light.size() != 3 * result.positions.size())
    reject("/update/sun_light has the wrong shape");
  return result;
}

}  // namespace

std::vector<PartRecord> list_part_records(const Scene& scene) {
  std::vector<PartRecord> records;
  records.reserve(scene.parts.size());
  for (const Part& part : scene.parts)
    records.push_back({part.path, part.mesh, scene.materials[part.material].name, part.vertices,
                       part.triangles, part.world});
  return records;
}

void write_result(const Path& path, const ResultContent& content) {
  Hdf5File file(path, Hdf5File::Mode::kCreate);
  file.set_attribute("format_version", content.format_version());
  file.set_attribute("settings", content.header.settings);
  file.set_attribute("provenance", content.header.provenance);
  file.set_attribute("timings", content.header.timings);
  const size_t vertices = content.positions.size();
  file.write("mesh/positions", &content.positions[0].x, {vertices, 3});
  file.write("mesh/normals", &content.normals[0].x, {vertices, 3});
  file.write("mesh/albedo", &content.albedos[0].x, {vertices, 3});
  file.write("mesh/triangles", &content.triangles[0].x, {content.triangles.size(), 3});
  write_parts(file, content.parts);
  for (const auto& [name, array] : content.data) {
    Shape shape = array.shape;
    shape.insert(shape.begin(), vertices);
    file.write("vertex/" + name, array.values.data(), shape);
    const Noise& noise = content.noise.at(name);
    file.write("noise/" + name, &noise.parts.at(0).vertex, {noise.parts.size(), 2});
    if (!noise.vertices.empty())
      file.write("vertex_noise/" + name, noise.vertices.data(), {vertices});
  }
  file.write("source", content.source.data(), {content.source.size()});
  if (!content.new_vertices.empty()) write_new_vertices(file, content.new_vertices);
  if (content.basis) {
    write_basis(file, *content.basis);
    file.write("update/sun_light", content.sun_light.data(), {content.sun_light.size() / 3, 3});
  }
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
  if (!Hdf5File::has_signature(path))
    reject("{}: not a vbake result: it is not an HDF5 file", path.string());
  try {
    const Hdf5File file(path, Hdf5File::Mode::kRead);
    const int64_t version =
        file.has_attribute("format_version") ? file.integer_attribute("format_version") : 0;
    if (version > kResultFormatVersion)
      reject("{}: its format version is {}, newer than the {} that this vbake reads", path.string(),
             version, kResultFormatVersion);
    if (version < 1 || !file.has_attribute("provenance"))
      reject("{}: not a vbake result: it has no format_version or no provenance", path.string());
    Result result = with_error_context(path.string() + ": damaged",
                                       [&] { return read_content(file, version); });
    result.path = path;
    return result;
  } catch (const Hdf5Failure& problem) {
    reject("{}: damaged: {}", path.string(), problem.cause);
  }
}

Restored restore_asset(const Result& result) {
  return with_error_context(result.path.string() + ": damaged", [&] {
    Settings looks = restore_settings(result.header.settings);
    looks.outputs = {kAo};  // so that no lights are prepared
    Restored restored{reload_asset(result.source, looks.load.state), looks};
    Scene& scene = restored.asset.scene;
    if (!result.new_vertices.empty())
      apply_refinement({result.new_vertices, result.triangles}, scene);
    if (scene.positions.size() != result.positions.size() ||
        scene.parts.size() != result.parts.size())
      reject("its source does not have its vertices");
    return restored;
  });
}

}  // namespace vbake
