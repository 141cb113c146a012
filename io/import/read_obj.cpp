#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "io/import/readers.h"
#include "io/import/words.h"
#include "io/json_text.h"
#include "io/notes.h"

namespace vbake {
namespace {

constexpr uint32_t kNoObjIndex = UINT32_MAX;

constexpr glm::vec4 kNoColor(-1);

struct ObjCorner {
  uint32_t position;
  uint32_t uv;
  uint32_t normal;
};

// A run of faces with one object and one material.
struct ObjFaces {
  std::string name;
  std::optional<std::string> material;
  std::vector<ObjCorner> corners{};
  std::vector<uint32_t> sizes{};
};

// Takes one of a corner's indices. A negative one counts back from the `count` that have been read.
uint32_t take_obj_index(std::string_view& corner, size_t count) {
  const std::string_view text = corner.substr(0, corner.find('/'));
  corner.remove_prefix(std::min(text.size() + 1, corner.size()));
  int64_t index = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, index);
  if (!text.empty() && (parsed.ec != std::errc() || parsed.ptr != end))
    reject("\"{}\" is not an index", text.substr(0, 40));
  index += index < 0 ? static_cast<int64_t>(count) : -1;
  return index < 0 || index > kNoObjIndex ? kNoObjIndex : static_cast<uint32_t>(index);
}

class ObjReader {
 public:
  ObjReader(std::string stem, const AssetFolder& folder, std::vector<std::string>& notes)
      : stem_(std::move(stem)), folder_(folder), notes_(notes) {}

  ImportedScene read(std::string_view text) {
    scene_.materials.push_back({kDefaultMaterialName, glm::vec3(kObjGrey)});
    for_each_statement(text, Backslash::kJoinsLines,
                       [&](std::string_view word, Words& words) { read_statement(word, words); });
    finish_colors();
    // A scan's only material may go unnamed.
    if (!material_ && scene_.materials.size() > 1) {
      for (ObjFaces& run : runs_) run.material = scene_.materials.back().name;
    }
    for (ObjFaces& run : runs_) scene_.meshes.push_back(make_mesh(std::move(run)));
    if (has_skipped_) notes_.emplace_back("its points, lines and free-form surfaces are skipped");
    if (has_lost_indices_)
      notes_.emplace_back("some faces name UVs or normals that the file lacks, and go without");
    if (has_library_ && !has_missing_library_)
      add_note(notes_, "materials that no .mtl defines are grey", undefined_materials_);
    return std::move(scene_);
  }

 private:
  void read_statement(std::string_view keyword, Words& words) {
    if (keyword == "v") return read_position(words);
    if (keyword == "f") return read_face(words);
    if (keyword == "vt") return uvs_.push_back(read_vector(words, 1));
    if (keyword == "vn") return normals_.push_back(read_vector(words, 3));
    if (keyword == "mtllib") return read_libraries(words);
    if (keyword == "o" && !words.rest().empty()) return open_object(words.rest());
    if (keyword == "g" && words.rest() != group_) return add_node(group_ = words.rest());
    if (keyword == "usemtl" && !words.rest().empty()) return use_material(words.rest());
    if (keyword == "p" || keyword == "l" || keyword == "surf") has_skipped_ = true;
  }

  // Returns how many the line has.
  static size_t read_numbers(Words& words, size_t least, std::span<double> numbers) {
    words.drop_comment();
    const size_t count = words.take_numbers(numbers);
    if (count < numbers.size() && !words.peek().empty()) require_number(words.peek());
    if (count < least) reject("it has {} of its {} numbers", count, least);
    return count;
  }

  static glm::vec3 read_vector(Words& words, size_t least) {
    glm::dvec3 vector(0);
    read_numbers(words, least, {&vector.x, 3});
    return std::isfinite(vector.x + vector.y + vector.z) ? vector : glm::dvec3(0);
  }

  // A fourth number alone is a weight, which only free-form surfaces use.
  void read_position(Words& words) {
    std::array<double, 7> numbers{0, 0, 0, 0, 0, 0, 1};
    if (read_numbers(words, 3, numbers) >= 6) {
      colors_.resize(positions_.size(), kNoColor);
      colors_.emplace_back(numbers[3], numbers[4], numbers[5], numbers[6]);
    }
    positions_.emplace_back(numbers[0], numbers[1], numbers[2]);
  }

  void finish_colors() {
    if (colors_.empty()) return;
    colors_.resize(positions_.size(), kNoColor);
    const float white = find_white(colors_);
    for (glm::vec4& color : colors_) {
      color = color == kNoColor ? glm::vec4(1)
                                : color / glm::vec4(glm::vec3(white), color.a > 1 ? white : 1);
    }
  }

  void read_face(Words& words) {
    if (runs_.empty()) add_node("defaultobject");
    ObjFaces& run = runs_.back();
    words.drop_comment();
    uint32_t size = 0;
    for (std::string_view word = words.take(); !word.empty(); word = words.take(), ++size) {
      const uint32_t position = take_obj_index(word, positions_.size());
      if (position == kNoObjIndex) reject("a vertex index is 0 or out of range");
      const uint32_t uv = take_obj_index(word, uvs_.size());
      // Some tools leave out the second slash where they write no UVs.
      const bool is_normal = word.empty() && uvs_.empty() && !normals_.empty();
      run.corners.push_back({position, is_normal ? kNoObjIndex : uv,
                             is_normal ? uv : take_obj_index(word, normals_.size())});
    }
    if (size >= 3) return run.sizes.push_back(size);
    run.corners.resize(run.corners.size() - size);
    has_skipped_ = true;
  }

  void add_run(const std::string& name) {
    scene_.roots[node_].meshes.push_back(static_cast<uint32_t>(runs_.size()));
    runs_.push_back({name, material_});
  }

  void add_node(const std::string& name) {
    node_ = scene_.roots.size();
    nodes_.try_emplace(name, node_);
    scene_.roots.push_back({name});
    add_run(name);
  }

  void open_object(const std::string& name) {
    if (!nodes_.contains(name)) return add_node(name);
    // "g body" and then "o body" are one thing.
    if (std::exchange(node_, nodes_[name]) != nodes_[name]) add_run(name);
  }

  void use_material(const std::string& name) {
    if (std::exchange(material_, name) == name || runs_.empty()) return;
    if (!runs_.back().sizes.empty()) add_run(name);
    runs_.back().material = name;
  }

  bool read_library(const std::string& name) {
    const Path path = folder_.resolve(name);
    if (!std::filesystem::is_regular_file(path)) return false;
    const Bytes file = read_file(path);
    for (ImportedMaterial& material :
         with_error_context(name, [&] { return read_mtl(text_without_mark(file)); })) {
      materials_[material.name] = static_cast<uint32_t>(scene_.materials.size());
      scene_.materials.push_back(std::move(material));
    }
    return has_library_ = true;
  }

  // The specification has a list of names here, and most tools write one name with its spaces.
  void read_libraries(Words& words) {
    std::string whole = words.rest();
    std::erase(whole, '"');
    if (whole.empty() || read_library(whole)) return;
    bool has_found = false;
    for (Words names(whole); !names.peek().empty();)
      has_found = read_library(std::string(names.take())) || has_found;
    if (has_found || read_library(stem_ + ".mtl") || std::exchange(has_missing_library_, true))
      return;
    notes_.push_back(fmt::format("\"{}\" is missing, so its materials are grey", whole));
  }

  uint32_t find_material(const std::string& name) {
    if (materials_.try_emplace(name, scene_.materials.size()).second) {
      scene_.materials.push_back({name, glm::vec3(kObjGrey)});
      undefined_materials_.push_back(name);
    }
    return materials_[name];
  }

  // Returns nothing if no corner has such a value, and otherwise zero for those that have none.
  template <class Vector>
  std::vector<Vector> gather(const ObjFaces& run, uint32_t ObjCorner::*index,
                             const std::vector<glm::vec3>& values) {
    std::vector<Vector> gathered;
    for (size_t c = 0; c < run.corners.size() && !values.empty(); ++c) {
      const uint32_t at = run.corners[c].*index;
      if (at < values.size()) {
        gathered.resize(run.corners.size(), Vector(0));
        gathered[c] = Vector(values[at]);
      } else if (at != kNoObjIndex) {
        has_lost_indices_ = true;
      }
    }
    return gathered;
  }

  ImportedMesh make_mesh(ObjFaces run) {
    ImportedMesh mesh{run.name};
    if (run.sizes.empty()) return mesh;
    if (run.material) mesh.material = find_material(*run.material);
    mesh.color_sets.resize(colors_.empty() ? 0 : 1);
    for (const ObjCorner& corner : run.corners) {
      if (corner.position >= positions_.size())
        reject("index {} is out of range: there are {} vertices", corner.position + 1,
               positions_.size());
      mesh.corners.push_back(static_cast<uint32_t>(mesh.positions.size()));
      mesh.positions.push_back(positions_[corner.position]);
      if (!colors_.empty()) mesh.color_sets[0].push_back(colors_[corner.position]);
    }
    mesh.normals = gather<glm::vec3>(run, &ObjCorner::normal, normals_);
    if (auto uvs = gather<glm::vec2>(run, &ObjCorner::uv, uvs_); !uvs.empty())
      mesh.uv_sets.push_back(std::move(uvs));
    mesh.face_sizes = std::move(run.sizes);
    return mesh;
  }

  std::string stem_;
  const AssetFolder& folder_;
  std::vector<std::string>& notes_;
  ImportedScene scene_;

  std::vector<glm::dvec3> positions_;
  std::vector<glm::vec4> colors_;
  std::vector<glm::vec3> uvs_;
  std::vector<glm::vec3> normals_;
  std::vector<ObjFaces> runs_;
  std::map<std::string, size_t> nodes_;
  std::map<std::string, uint32_t> materials_;

  // What the next face will belong to.
  size_t node_ = 0;
  std::string group_;
  std::optional<std::string> material_;

  std::vector<std::string> undefined_materials_;
  bool has_library_ = false;
  bool has_missing_library_ = false;
  bool has_lost_indices_ = false;
  bool has_skipped_ = false;
};

}  // namespace

ImportedScene read_obj(std::string_view text, const std::string& stem, const AssetFolder& folder,
                       std::vector<std::string>& notes) {
  return ObjReader(stem, folder, notes).read(text);
}

}  // namespace vbake
