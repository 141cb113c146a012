// The text form of STL. Its numbers may have more digits than a float, which Assimp would round.
#include <glib.h>

#include <cstring>

#include "io/bad_input.h"
#include "io/import/readers.h"
#include "io/import/words.h"

namespace vbake {
namespace {

constexpr size_t kBinaryStlHeader = 84;  // ends with the number of facets
constexpr size_t kBinaryStlFacet = 50;

bool is_keyword(std::string_view word, std::string_view keyword) {
  return word.size() == keyword.size() &&
         g_ascii_strncasecmp(word.data(), keyword.data(), word.size()) == 0;
}

class TextStlReader {
 public:
  // Words that say nothing of the shape, such as a facet's normal, are passed over.
  void read(std::string_view word, Words& rest) {
    if (scene_.meshes.empty() && !is_keyword(word, "solid")) reject("it does not begin with solid");
    if (is_keyword(word, "solid")) {
      begin_solid(std::string(rest.take()));
    } else if (is_keyword(word, "endsolid")) {
      rest.take();
      end_facet();
      is_in_solid_ = false;
    } else if (is_keyword(word, "facet") || is_keyword(word, "endfacet")) {
      end_facet();
      is_in_facet_ = is_keyword(word, "facet");
    } else if (is_keyword(word, "vertex") && is_in_facet_) {
      ImportedMesh& mesh = scene_.meshes.back();
      glm::dvec3& position = mesh.positions.emplace_back();
      for (int axis = 0; axis < 3; ++axis) position[axis] = require_number(rest.take());
    }
  }

  ImportedScene finish(std::vector<std::string>& notes) {
    if (is_in_facet_) reject("it ends in the middle of a facet");
    if (is_in_solid_) notes.emplace_back("it has no endsolid at its end, and may be cut short");
    scene_.materials.push_back({kDefaultMaterialName});
    return std::move(scene_);
  }

 private:
  void begin_solid(const std::string& name) {
    end_facet();
    scene_.roots.push_back({name, {static_cast<uint32_t>(scene_.meshes.size())}});
    scene_.meshes.push_back({name});
    is_in_solid_ = true;
  }

  void end_facet() {
    if (!std::exchange(is_in_facet_, false)) return;
    ImportedMesh& mesh = scene_.meshes.back();
    const auto corners = static_cast<uint32_t>(mesh.positions.size() - mesh.corners.size());
    if (corners == 0) return;
    if (corners < 3) reject("a facet has only {} of its 3 vertices", corners);
    mesh.face_sizes.push_back(corners);
    for (uint32_t i = 0; i < corners; ++i)
      mesh.corners.push_back(static_cast<uint32_t>(mesh.corners.size()));
  }

  ImportedScene scene_;
  bool is_in_solid_ = false;
  bool is_in_facet_ = false;
};

}  // namespace

// The size tells, since a binary file's header may begin with "solid" too.
bool is_binary_stl(const Bytes& file) {
  uint32_t facets = 0;
  if (file.size() < kBinaryStlHeader) return false;
  std::memcpy(&facets, &file[kBinaryStlHeader - sizeof facets], sizeof facets);
  return file.size() == kBinaryStlHeader + kBinaryStlFacet * facets;
}

ImportedScene read_text_stl(std::string_view text, std::vector<std::string>& notes) {
  if (text.substr(0, kBinaryStlHeader).find('\0') != std::string_view::npos)
    reject("it is binary, and its size does not suit the number of facets that it states");
  TextStlReader reader;
  for_each_statement(text, Backslash::kIsText, [&](std::string_view word, Words& rest) {
    for (; !word.empty(); word = rest.take()) reader.read(word, rest);
  });
  return reader.finish(notes);
}

}  // namespace vbake
