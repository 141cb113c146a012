#include <fmt/core.h>

#include "bake/scene/kernel_scene.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// The properties of each object of a small FBX, in metres: a triangle and a child that is its copy.
struct FbxProperties {
  std::string settings{};
  std::string model{};
  std::string material{};
  std::string texture{};
  std::string texture_use{};  // the material's property that has the texture, if any
};

Scene load_fbx(const FbxProperties& fbx, const LoadOptions& options = {}) {
  const std::string texture =
      fbx.texture_use.empty() ? "" : fmt::format("C: \"OP\",5,4,\"{}\"", fbx.texture_use);
  const std::string text = fmt::format(R"(; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{
P: "UnitScaleFactor","double","Number","",100
{} }} }}
Objects: {{
Geometry: 1, "Geometry::slab", "Mesh" {{
Vertices: *9 {{ a: 0,0,1, 1,0,1, 0,1,1 }}
PolygonVertexIndex: *3 {{ a: 0,1,-3 }}
LayerElementUV: 0 {{ MappingInformationType: "ByPolygonVertex"
ReferenceInformationType: "Direct"
UV: *6 {{ a: 0.1,0.1, 0.1,0.1, 0.1,0.1 }} }}
LayerElementMaterial: 0 {{ MappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
Materials: *1 {{ a: 0 }} }}
Layer: 0 {{
LayerElement: {{ Type: "LayerElementUV"
TypedIndex: 0 }}
LayerElement: {{ Type: "LayerElementMaterial"
TypedIndex: 0 }} }} }}
Model: 2, "Model::slab", "Mesh" {{ Properties70: {{
{} }} }}
Model: 3, "Model::child", "Mesh" {{ Version: 232 }}
Material: 4, "Material::paint", "" {{ Properties70: {{
P: "DiffuseColor","Color","","A",0.5,0.5,0.5
{} }} }}
Texture: 5, "Texture::tiles", "" {{ RelativeFilename: "tiles.png"
Properties70: {{
{} }} }} }}
Connections: {{
C: "OO",2,0
C: "OO",3,2
C: "OO",1,2
C: "OO",1,3
C: "OO",4,2
{} }}
)",
                                       fbx.settings, fbx.model, fbx.material, fbx.texture, texture);
  const Sandbox sandbox;
  sandbox.write("tiles.png",
                encode_png(make_picture(
                    2, 2, {0, 0, 0, 255, 0, 255, 0, 255, 255, 0, 0, 255, 0, 0, 255, 255})));
  return load_asset(sandbox.write("a.fbx", text), options).scene;
}

dvec3 albedo_of_fbx(const FbxProperties& fbx) {
  return vertex_albedos(prepare_scene(load_fbx(fbx), {}))[0];
}

}  // namespace

TEST_CASE("an FBX is turned by the axes that it declares with or without --up") {
  LoadOptions options;
  options.z_up = GENERATE(false, true);
  const Scene scene = load_fbx({.settings = R"(P: "UpAxis","int","Integer","",2
P: "FrontAxis","int","Integer","",1
P: "FrontAxisSign","int","Integer","",-1)"},
                               options);
  check_near(scene.normals[0], kY, 1e-6);
  check_near(scene.positions[2], {0, 1, -1}, 1e-6);
  check_near(load_fbx({}, options).normals[0], options.z_up ? kY : kZ, 1e-6);
}

TEST_CASE("an FBX node's geometry moves without its children and its post-rotation is undone") {
  const Scene moved =
      load_fbx({.model = R"(P: "GeometricTranslation","Vector3D","Vector","",5,0,0)"});
  CHECK(moved.parts.at(1).path == "slab/child");
  check_near(moved.positions[0], {5, 0, 1}, 1e-6);
  check_near(moved.positions[3], {0, 0, 1}, 1e-6);
  const Scene turned = load_fbx({.model = R"(P: "PostRotation","Vector3D","Vector","",90,0,0)"});
  check_near(turned.normals[0], kY, 1e-6);
}

TEST_CASE("an FBX keeps the tiling of its textures") {
  const std::string use =
      GENERATE("DiffuseColor", "Maya|TEX_color_map", "3dsMax|main|base_color_map");
  // The UV of 0.1, 0.1 becomes 0.75, 0.25: the middle of the lower right texel.
  check_near(albedo_of_fbx({.texture = R"(P: "Scaling","Vector","","A",5,2,1
P: "Translation","Vector","","A",0.25,0.05,0)",
                            .texture_use = use}),
             kZ, 1e-5);
}

TEST_CASE("an FBX's PBR base colour stands in place of its diffuse colour") {
  const std::string material =
      GENERATE(R"(P: "Maya|base_color","Vector3D","Vector","",0.4,0.2,0)",
               R"(P: "3dsMax|main|basecolor","ColorAndAlpha","","A",0.4,0.2,0,1)",
               "P: \"3dsMax|Parameters|base_color\",\"ColorAndAlpha\",\"\",\"A\",0.8,0.4,0,1\n"
               R"(P: "3dsMax|Parameters|base_weight","Float","","A",0.5)",
               "P: \"Maya|baseColor\",\"Vector3D\",\"Vector\",\"\",0.8,0.4,0\n"
               R"(P: "Maya|base","float","","",0.5)");
  check_near(albedo_of_fbx({.material = material}), {0.4, 0.2, 0}, 1e-6);
}

}  // namespace vbake::test
