#include "commands/render.h"

#include "bake/render/contact_sheet.h"
#include "bake/result/result_file.h"
#include "bake/settings/outputs.h"
#include "io/bad_input.h"
#include "io/view_list.h"

namespace vbake {
namespace {

std::vector<VertexColors> choose_colorings(const RenderRequest& request, const VertexData& data) {
  std::vector<std::string> names = request.show;
  if (names.empty()) {
    if (data.contains(kIllumination) || data.contains(kAo)) names.emplace_back(kShaded);
    for (const auto& [name, array] : data) {
      if (names.empty() || (request.sheet && !output_of(name).is_sh()))
        names.push_back(output_of(name).is_sh() ? name + ":0" : name);
    }
  }
  std::vector<VertexColors> colorings;
  for (const std::string& name : names) {
    VertexColors& coloring = colorings.emplace_back(color_vertices(data, name));
    coloring.with_albedo = coloring.with_albedo || (coloring.is_light && request.with_albedo);
  }
  return colorings;
}

// Each camera takes the picture's aspect ratio, so that nothing is stretched.
std::vector<NamedCameraView> choose_views(const RenderRequest& request, const Scene& asset,
                                          const Renderer& renderer, Resolution size) {
  const std::vector<Camera> cameras =
      request.views ? load_view_list(*request.views) : asset.cameras;
  const auto view_of = [&](Camera camera) {
    camera.aspect.reset();
    return NamedCameraView{camera.name, CameraView(camera, renderer.space(),
                                                   static_cast<double>(size.width) / size.height)};
  };
  const std::vector<NamedCameraView> standard = standard_views(renderer, size);
  std::vector<std::string> names;
  names.reserve(cameras.size() + standard.size());
  for (const Camera& camera : cameras) names.push_back(camera.name);
  for (const NamedCameraView& view : standard) names.push_back(view.name);

  std::vector<NamedCameraView> views;
  const auto add = [&](size_t index) {
    views.push_back(index < cameras.size() ? view_of(cameras[index])
                                           : standard[index - cameras.size()]);
  };
  if (request.camera) views.push_back(view_of(*request.camera));
  for (const std::string& choice : request.cameras) add(choose_camera(names, choice));
  if (!views.empty()) return views;
  if (!request.sheet) return {request.views ? view_of(cameras[0]) : standard[0]};
  for (size_t index = 0; index < (cameras.empty() ? standard.size() : cameras.size()); ++index)
    add(index);
  return views;
}

}  // namespace

void render_file(const RenderRequest& request) {
  if (extension_of(request.output) != ".png")
    reject("name a .png to write, as in: vbake render car.h5 -o car.png");
  const Resolution size =
      request.size.value_or(request.sheet ? Resolution{480, 300} : Resolution{1280, 800});
  require_resolution("--size", size);
  if (!(request.exposure.value_or(1) > 0)) reject("--exposure must be above 0");
  require_outputs({request.output}, {request.result});
  const Result result = read_result(request.result);
  const std::vector<VertexColors> colorings = choose_colorings(request, result.data);
  const auto [asset, looks] = restore_asset(result);
  Renderer renderer(prepare_scene(asset.scene, looks), looks);
  if (request.edges) renderer.draw_edges(asset.scene.new_vertices);
  const Picture picture =
      render_sheet(renderer, colorings, choose_views(request, asset.scene, renderer, size), size,
                   request.exposure);
  save_file(request.output, as_text(encode_png(picture)));
}

}  // namespace vbake
