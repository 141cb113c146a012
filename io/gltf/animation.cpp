#include "io/gltf/animation.h"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

namespace vbake::gltf {
namespace {

using Value = std::vector<double>;

struct Track {
  std::vector<float> times;
  std::vector<float> values;
  std::string interpolation;

  bool is_cubic() const { return interpolation == "CUBICSPLINE"; }

  // A cubic key has three pieces: the tangent in, the value and the tangent out.
  Value at(size_t key, size_t piece = 1) const {
    const size_t width = values.size() / times.size() / (is_cubic() ? 3 : 1);
    const float* first = &values[(is_cubic() ? 3 * key + piece : key) * width];
    return {first, first + width};
  }
};

Value slerp_rotation(const Value& a, const Value& b, double t) {
  const glm::dquat q =
      glm::slerp(glm::dquat(a[3], a[0], a[1], a[2]), glm::dquat(b[3], b[0], b[1], b[2]), t);
  return {q.x, q.y, q.z, q.w};
}

Value evaluate_track(const Track& track, double time, bool rotation) {
  const auto next = static_cast<size_t>(
      std::ranges::upper_bound(track.times, static_cast<float>(time)) - track.times.begin());
  if (next == 0) return track.at(0);
  const size_t key = next - 1;
  if (next == track.times.size() || track.interpolation == "STEP") return track.at(key);
  const double span = track.times[next] - track.times[key];
  const double t = (time - track.times[key]) / span;
  Value value = track.at(key);
  const Value end = track.at(next);
  if (rotation && !track.is_cubic()) return slerp_rotation(value, end, t);
  for (size_t i = 0; i < value.size(); ++i) {
    value[i] += (end[i] - value[i]) * (track.is_cubic() ? t * t * (3 - 2 * t) : t);
    if (track.is_cubic())
      value[i] += span * t * (1 - t) * ((1 - t) * track.at(key, 2)[i] - t * track.at(next, 0)[i]);
  }
  return value;
}

void apply_animation(const Document& document, const Json& animation, double time, Json& nodes) {
  const std::map<std::string, size_t> widths{
      {"translation", 3}, {"rotation", 4}, {"scale", 3}, {"weights", 1}};
  Accessors accessors(document);
  for (const Json& channel : array_member(animation, "channels")) {
    const Json& target = object_member(channel, "target");
    const std::string path = text_member(target, "path", "");
    if (!target.contains("node") || !widths.contains(path)) continue;
    document.element("nodes", target["node"]);
    const Json& sampler = array_member(animation, "samplers").at(size_member(channel, "sampler"));
    const Track track{accessors.read_floats(sampler.at("input"), 1),
                      accessors.read_floats(sampler.at("output"), widths.at(path)),
                      text_member(sampler, "interpolation", "LINEAR")};
    const size_t pieces = track.times.size() * (track.is_cubic() ? 3 : 1) * widths.at(path);
    if (pieces == 0 || track.values.empty() || track.values.size() % pieces != 0 ||
        (path != "weights" && track.values.size() != pieces)) {
      reject("a channel has {} numbers for {} times", track.values.size(), track.times.size());
    }
    nodes[size_member(target, "node")][path] = evaluate_track(track, time, path == "rotation");
  }
}

}  // namespace

Json animate_nodes(const Document& document, const AssetState& state) {
  const std::string& choice = state.animation;
  const Json& animations = array_member(document.json, "animations");
  if (animations.empty()) reject("it has no animation for --animation or --time");
  Json nodes = array_member(document.json, "nodes");
  for (size_t a = 0; a < animations.size(); ++a) {
    if (!choice.empty() && a != choose(animations, choice, "animation")) continue;
    with_error_context(fmt::format("animation {}", a), [&] {
      apply_animation(document, animations[a], state.time.value_or(0), nodes);
    });
  }
  return nodes;
}

}  // namespace vbake::gltf
