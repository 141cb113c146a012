#include "tests/support/gltf_files.h"

#include "io/gltf/accessors.h"
#include "tests/support/sandbox.h"
#include "tests/support/scenes.h"

namespace vbake::test {

Document make_square_document() {
  Scene scene;
  add_rectangle(scene, {0.5, 0, 0.5}, kZ / 2.0, kX / 2.0, dvec3(0.5));
  return gltf::parse_document(encode_glb(scene));
}

Json& first_primitive(Document& document) { return document.json["meshes"][0]["primitives"][0]; }

size_t add_floats(Document& document, const std::vector<float>& values, size_t width) {
  const std::string type = width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  return add_accessor(document, values,
                      {{"componentType", 5126},
                       {"type", width == 1 ? "SCALAR" : type},
                       {"count", values.size() / width}});
}

void declare_extension(Document& document, const char* name, bool required) {
  document.json["extensionsUsed"].push_back(name);
  if (required) document.json["extensionsRequired"].push_back(name);
}

Asset load(const Document& document) {
  const Sandbox sandbox;
  return load_asset(sandbox.write("asset.glb", gltf::write_glb(document)));
}

std::vector<float> read_attribute(const Document& document, size_t node, const char* name,
                                  size_t width) {
  const Json& mesh = document.element("meshes", document.json["nodes"][node].at("mesh"));
  return gltf::Accessors(document).read_floats(mesh["primitives"][0]["attributes"].at(name), width);
}

}  // namespace vbake::test
