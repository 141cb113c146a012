#include <fmt/format.h>

#include <glm/gtc/type_ptr.hpp>

#include "bake/result/export.h"
#include "bake/result/result_file.h"
#include "commands/library/commands.h"
#include "io/bad_input.h"
#include "io/temporary.h"

namespace vbake::library {
namespace {

template <class T>
std::span<const T> flatten_triples(const std::vector<glm::vec<3, T>>& triples) {
  static_assert(sizeof(glm::vec<3, T>) == 3 * sizeof(T));
  return {reinterpret_cast<const T*>(triples.data()), 3 * triples.size()};
}

}  // namespace

Result::Result(const Path& file)
    : content_(std::make_shared<vbake::Result>(vbake::read_result(file))) {}

std::span<const double> Result::positions() const { return flatten_triples(content_->positions); }
std::span<const float> Result::normals() const { return flatten_triples(content_->normals); }
std::span<const float> Result::albedo() const { return flatten_triples(content_->albedos); }
std::span<const uint32_t> Result::triangles() const { return flatten_triples(content_->triangles); }
const std::string& Result::settings() const { return content_->header.settings; }
const std::string& Result::provenance() const { return content_->header.provenance; }

std::vector<Part> Result::parts() const {
  std::vector<Part> parts;
  parts.reserve(content_->parts.size());
  for (const auto& [path, mesh, material, vertices, faces, world] : content_->parts) {
    parts.push_back(
        {path, mesh, material, vertices.first, vertices.count, faces.first, faces.count});
    std::copy_n(glm::value_ptr(world), 16, parts.back().world_matrix.begin());
  }
  return parts;
}

std::vector<NewVertex> Result::new_vertices() const {
  std::vector<NewVertex> added;
  added.reserve(content_->new_vertices.size());
  for (const auto& [index, triangle, c, w] : content_->new_vertices)
    added.push_back({index, triangle, {c.x, c.y, c.z}, {w.x, w.y, w.z}});
  return added;
}

std::vector<Output> Result::outputs() const {
  std::vector<Output> all;
  all.reserve(content_->data.size());
  for (const auto& [name, array] : content_->data) all.push_back(output(name));
  return all;
}

Output Result::output(const std::string& name) const {
  const auto found = content_->data.find(name);
  if (found == content_->data.end())
    reject("{} has no {}, only {}", content_->path.string(), name,
           fmt::join(list_outputs(content_->data), ", "));
  Output output{name, found->second.shape, found->second.values, {}};
  output.shape.insert(output.shape.begin(), content_->positions.size());
  if (content_->noise.contains(name)) output.noise = content_->noise.at(name).vertices;
  return output;
}

void Result::save(const Path& file) const {
  if (extension_of(file) != ".h5") reject("{}: a result's name must end in .h5", file.string());
  require_writable(file);
  StagedFile staged(file);
  write_result(staged.path(), content_->content());
  staged.commit();
}

}  // namespace vbake::library
