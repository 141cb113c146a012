#include "commands/library/bake.h"

#include "bake/result/result_file.h"
#include "bake/settings/outputs.h"
#include "commands/bake.h"
#include "commands/library/thread_count_guard.h"
#include "io/bad_input.h"
#include "io/names.h"

namespace vbake::library {
namespace {

glm::dvec3 to_vector(const Triple& xyz) { return {xyz[0], xyz[1], xyz[2]}; }

BakeRequest request_of(const Options& options) {
  BakeRequest request;
  Settings& settings = request.settings;
  if (options.samples > 0) settings.samples = options.samples;
  settings.bounces = options.bounces;
  settings.bands = options.bands;
  settings.seed = options.seed;
  settings.fit = static_cast<Fit>(index_of_name(options.fit, kFitNames));
  if (!options.outputs.empty()) settings.outputs.clear();
  for (const std::string& name : options.outputs) settings.outputs.insert(parse_output(name));
  settings.sky = to_vector(options.sky);
  if (!options.sky_picture.empty()) settings.sky_picture = {options.sky_picture};
  if (options.sun) settings.sun = to_vector(*options.sun);
  settings.sun_color = to_vector(options.sun_color);
  settings.ground = options.ground;
  settings.glass = static_cast<Glass>(index_of_name(options.glass, kGlassNames));
  if (options.albedo) settings.albedo = to_vector(*options.albedo);
  settings.max_distance = options.max_distance;
  request.run.devices = options.devices;
  request.run.threads = options.threads;
  if (!options.work.empty()) request.run.work = options.work;
  request.run.progress = [&options](const std::string& pass, double done) {
    if (options.progress && !options.progress(pass, done)) throw Cancelled();
  };
  return request;
}

void add_given_mesh(const Mesh& mesh, Scene& scene) {
  const auto count = [](size_t numbers) { return static_cast<uint32_t>(numbers / 3); };
  vbake::Part& part = scene.parts.emplace_back();
  part.path = fmt::format("mesh {}", scene.parts.size() - 1);
  if (mesh.positions.empty() || mesh.positions.size() % 3 != 0 || mesh.indices.size() % 3 != 0 ||
      (!mesh.normals.empty() && mesh.normals.size() != mesh.positions.size()))
    reject("{} needs three numbers for each position, each normal and each triangle", part.path);
  part.vertices = {count(3 * scene.positions.size()), count(mesh.positions.size())};
  part.triangles = {count(3 * scene.triangles.size()), count(mesh.indices.size())};
  part.flat = mesh.normals.empty();
  part.material = static_cast<uint32_t>(scene.materials.size());
  scene.materials.emplace_back().albedo = to_vector(mesh.albedo);
  if (!std::ranges::all_of(mesh.albedo, [](double x) { return x >= 0 && x <= 1; }))
    reject("the albedo of {} must be from 0 to 1", part.path);
  for (size_t i = 0; i < mesh.positions.size(); i += 3) {
    if (!std::isfinite(
            glm::length(scene.positions.emplace_back(vbake::from_kernel(&mesh.positions[i])))))
      reject("a position of {} is NaN or infinite", part.path);
    const glm::vec3 normal = part.flat ? glm::vec3(0) : vbake::from_kernel(&mesh.normals[i]);
    scene.normals.push_back(std::isnormal(glm::length(normal)) ? glm::normalize(normal)
                                                               : glm::vec3(0));
  }
  if (!mesh.indices.empty() && std::ranges::max(mesh.indices) >= part.vertices.count)
    reject("an index of {} is past its last vertex", part.path);
  for (size_t i = 0; i < mesh.indices.size(); i += 3)
    scene.triangles.push_back(
        glm::uvec3(mesh.indices[i], mesh.indices[i + 1], mesh.indices[i + 2]) +
        part.vertices.first);
  fill_missing_normals(scene, part);
}

std::map<std::string, Values> to_library_values(VertexData&& data) {
  std::map<std::string, Values> outputs;
  for (auto& [name, array] : data) {
    array.shape.insert(array.shape.begin(), array.values.size() / array.width());
    outputs[name] = {array.shape, std::move(array.values)};
  }
  return outputs;
}

}  // namespace

std::map<std::string, Values> bake(std::span<const Mesh> meshes, const Options& options) {
  const ThreadCountGuard guard;
  BakeRequest request = request_of(options);
  load_sky_picture(request.settings);
  Scene scene;
  for (const Mesh& mesh : meshes) add_given_mesh(mesh, scene);
  return to_library_values(bake_scene(scene, request.settings, request.run).data);
}

std::vector<std::string> bake(const Path& asset, const std::vector<Path>& outputs,
                              const Options& options) {
  const ThreadCountGuard guard;
  BakeRequest request = request_of(options);
  request.input = asset;
  request.outputs = outputs;
  return bake_file(request).notes;
}

std::map<std::string, Values> read_result(const Path& result) {
  return to_library_values(vbake::read_result(result).data);
}

}  // namespace vbake::library
