#include "bake/render/contact_sheet.h"

#include "io/bad_input.h"

namespace vbake {
namespace {

Picture make_blank(Resolution panel, size_t columns, size_t rows) {
  const size_t width = panel.width * columns;
  const size_t height = panel.height * rows;
  if (width * height > kMaxPixels / 2)
    reject("a picture of {} x {} pixels is past the limit of {}", width, height, kMaxPixels / 2);
  return {static_cast<int>(width), static_cast<int>(height), 3, Bytes(3 * width * height)};
}

}  // namespace

std::vector<NamedCameraView> standard_views(const Renderer& renderer, Resolution size) {
  const glm::dvec3 corner = renderer.default_view_direction();
  const std::vector<std::pair<std::string, glm::dvec3>> directions{
      {"corner", corner},   {"far-corner", corner * glm::dvec3(-1, 1, -1)},
      {"front", {0, 0, 1}}, {"back", {0, 0, -1}},
      {"left", {1, 0, 0}},  {"right", {-1, 0, 0}},
      {"top", {0, 1, 0}},   {"bottom", {0, -1, 0}}};
  std::vector<NamedCameraView> views;
  views.reserve(directions.size());
  for (const auto& [name, back] : directions)
    views.push_back({name, renderer.frame_asset(back, size)});
  return views;
}

Picture render_sheet(const Renderer& renderer, const std::vector<VertexColors>& colorings,
                     const std::vector<NamedCameraView>& views, Resolution size,
                     std::optional<float> exposure) {
  const size_t panels = colorings.size() * views.size();
  const size_t columns =
      colorings.size() > 1 ? colorings.size() : static_cast<size_t>(std::ceil(std::sqrt(panels)));
  Picture picture = make_blank(size, columns, (panels + columns - 1) / columns);
  std::vector<CameraView> unnamed;
  unnamed.reserve(views.size());
  for (const NamedCameraView& named : views) unnamed.push_back(named.view);
  for (size_t p = 0; p < colorings.size(); ++p) {
    const float own_exposure =
        exposure ? *exposure : renderer.measure_exposure(colorings[p], unnamed);
    for (size_t v = 0; v < views.size(); ++v) {
      const size_t panel = v * colorings.size() + p;
      const glm::uvec2 corner(panel % columns * size.width, panel / columns * size.height);
      renderer.render(colorings[p], views[v].view, own_exposure, size, corner, picture);
      if (panels > 1)
        draw_label(views[v].name + ": " + colorings[p].label, corner.x + 6, corner.y + 6,
                   corner.x + size.width, picture);
    }
  }
  return picture;
}

Picture render_preview(KernelScene scene, const VertexData& data, const Settings& settings) {
  const Resolution size{800, 520};
  const Renderer renderer(std::move(scene), settings);
  const CameraView view = renderer.frame_asset(renderer.default_view_direction(), size);
  VertexColors coloring = color_vertices(data, kShaded);
  const float exposure = renderer.measure_exposure(coloring, {&view, 1});
  Picture picture = make_blank(size, 2, 1);
  renderer.render(coloring, view, exposure, size, {0, 0}, picture);
  coloring.with_albedo = false;
  renderer.render(coloring, view, exposure, size, {size.width, 0}, picture);
  return picture;
}

}  // namespace vbake
