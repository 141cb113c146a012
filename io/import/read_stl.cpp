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

bool begins_with(std::string_view word, std::string_view keyword) {
  return word.size() >= keyword.size() &&
         g_ascii_strncasecmp(word.data(), keyword.data(), keyword.size()) == 0;
}

// A name may hold any word. Only in a file of one line does a facet follow it.
void skip_solid_name(Words& line) {
  for (Words ahead = line; !line.peek().empty(); line = ahead) {
    if (begins_with(ahead.take(), "facet") && begins_with(ahead.peek(), "normal")) return;
  }
}

class TextStlReader {
 public:
  void read_line(std::string_view word, Words& rest) {
    constexpr std::string_view kSolid = "solid";
    if (begins_with(word, kSolid)) {
      begin_solid(
          std::string(word.size() > kSolid.size() ? word.substr(kSolid.size()) : rest.peek()));
      skip_solid_name(rest);
      word = rest.take();
    }
    if (scene_.meshes.empty()) reject("it does not begin with solid");
    for (; !word.empty(); word = rest.take()) {
      if (word.size() == 3 && begins_with(word, "end")) {
        read_word(std::string(word).append(rest.take()), rest);
      } else {
        read_word(word, rest);
      }
    }
  }

  ImportedScene finish(std::vector<std::string>& notes) {
    if (is_in_facet_) reject("it ends in the middle of a facet");
    if (is_in_solid_) notes.emplace_back("it has no endsolid at its end, and may be cut short");
    scene_.materials.push_back({kDefaultMaterialName});
    return std::move(scene_);
  }

 private:
  // Words that say nothing of the shape, such as a facet's normal, are passed over.
  void read_word(std::string_view word, Words& rest) {
    std::vector<glm::dvec3>& positions = scene_.meshes.back().positions;
    if (numbers_due_ > 0) {
      positions.back()[3 - numbers_due_--] = require_number(word);
    } else if (begins_with(word, "vertex") && (is_in_solid_ || is_in_facet_)) {
      is_in_facet_ = true;
      positions.emplace_back(0);
      numbers_due_ = 3;
    } else if (begins_with(word, "facet") || begins_with(word, "endfacet")) {
      end_facet();
      is_in_facet_ = begins_with(word, "facet");
    } else if (begins_with(word, "endsolid")) {
      end_facet();
      skip_solid_name(rest);
      is_in_solid_ = false;
    }
  }

  void begin_solid(const std::string& name) {
    end_facet();
    scene_.roots.push_back({name, {static_cast<uint32_t>(scene_.meshes.size())}});
    scene_.meshes.push_back({name});
    is_in_solid_ = true;
  }

  void end_facet() {
    if (!std::exchange(is_in_facet_, false)) return;
    if (numbers_due_ > 0) reject("a vertex lacks a number");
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
  int numbers_due_ = 0;  // of the last vertex, which may go on in the next line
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
  for_each_statement(text, Backslash::kIsText,
                     [&](std::string_view word, Words& rest) { reader.read_line(word, rest); });
  return reader.finish(notes);
}

}  // namespace vbake
