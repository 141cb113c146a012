// A piece keeps its front unless that is shut and its back is clearly open. A room's walls are more
// open outside than inside, so space counts as open too, if front faces bound it.
#include "bake/setup/sides.h"

#include "bake/parallel.h"
#include "bake/scene/box.h"
#include "bake/setup/pieces.h"
#include "kernels/cpu/single_ray.h"

namespace vbake {
namespace {

constexpr uint32_t kFirstPoints = 16;  // settle a piece whose front is plainly open
constexpr uint32_t kPointsPerSide = 128;
constexpr float kMinOpenness = 0.15F;
constexpr float kClearRatio = 4;
// A front with this much sky shows, as a floor does round a rug.
constexpr float kShowingShare = 0.02F;
constexpr float kEnclosedShare = 0.9F;
constexpr uint32_t kWalkLength = 8;
constexpr uint32_t kMinWaysOut = 6;
constexpr float kRoomShare = 0.35F;
constexpr float kMostWindows = 0.05F;   // of the view from a room's wall; a car's cabin has more
constexpr float kLeastWallSize = 0.1F;  // a smaller piece that faces the sky is taken at its word

enum class Verdict : uint8_t { kKeep, kTurn, kInDoubt };

// Each is a share of the rays from one side of a piece. Less than open space counts in proportion.
struct SideTally {
  float open = 0;  // of rays that escape, or cross open space to a front face
  float escaped = 0;
  float behind_faces = 0;  // as `open`, but for rays that end on a back face
  float within = 0;        // of rays that end in or beside the piece's own bounds
  float seen_by_eyes = 0;
  float outside = 0;  // of rays that reach the sky or the ground
  float room = 0;     // of rays that cross as much space as a room has, to a front face
};

class SideChooser {
 public:
  SideChooser(const KernelScene& scene, const kernel::World& world,
              const std::vector<std::vector<uint32_t>>& pieces)
      : scene_(scene),
        mesh_(scene.mesh),
        world_(world),
        pieces_(pieces),
        boxes_(pieces.size() + mesh_.surfaces.size()) {
    std::vector<uint32_t> owners(mesh_.triangles.size());
    for (size_t t = 0; t < owners.size(); ++t)
      owners[t] = static_cast<uint32_t>(pieces.size()) + mesh_.triangles[t].surface;
    for (uint32_t piece = 0; piece < pieces.size(); ++piece) {
      for (const uint32_t t : pieces[piece]) owners[t] = piece;
    }
    for (size_t t = 0; t < owners.size(); ++t) {
      for (const uint32_t vertex : mesh_.triangles[t].vertex)
        boxes_[owners[t]].add(mesh_.position(vertex));
    }
  }

  Verdict judge(uint32_t piece) const {
    const float size = boxes_[piece].diagonal();
    if (scene_.eyes.empty() && size < kLeastWallSize &&
        look_from(piece, 1, kFirstPoints).escaped > 0.5F)
      return Verdict::kKeep;
    const uint32_t points = size < kOpenSpace ? kPointsPerSide / 4 : kPointsPerSide;
    const SideTally back = look_from(piece, -1, points);
    if (back.open < kMinOpenness && back.seen_by_eyes == 0) return Verdict::kKeep;
    const SideTally front = look_from(piece, 1, points);
    if (should_turn(piece, front, back)) return Verdict::kTurn;
    // Seen from outside, such a wall is right; seen from the room, it is not. A window is as good
    // from either side.
    const kernel::Surface& surface = mesh_.surfaces[mesh_.triangles[pieces_[piece][0]].surface];
    const bool may_face_away = back.room > kRoomShare && back.room > 2 * front.room &&
                               back.outside < kMostWindows && front.seen_by_eyes == 0 &&
                               surface.transmission == 0 && (surface.flags & kernel::kBlended) == 0;
    return may_face_away ? Verdict::kInDoubt : Verdict::kKeep;
  }

 private:
  bool should_turn(uint32_t piece, const SideTally& front, const SideTally& back) const {
    if (back.seen_by_eyes > std::max(kClearRatio * front.seen_by_eyes, kMinOpenness)) return true;
    if (back.open < kMinOpenness || front.seen_by_eyes > back.seen_by_eyes) return false;
    // A room lies behind it, and the inside of a wall or an attic before it.
    if (back.room > kRoomShare && back.room > kClearRatio * (front.room + front.escaped))
      return true;
    if (front.escaped > kShowingShare) return false;
    // Back faces bound a space too, if the sky reaches it: they may be those of a canopy.
    const float front_open = front.open + (front.escaped > 0 ? front.behind_faces : 0);
    if (back.open > kClearRatio * front_open) return true;
    if (front.escaped > 0) return false;
    if (front.within > kEnclosedShare && !is_room(piece)) return true;
    // Between two spaces indoors, one that no daylight reaches is a hollow in the building.
    return back.escaped < 0.5F && count_ways_out(piece, -1) >= kMinWaysOut &&
           count_ways_out(piece, 1) == 0;
  }

  // `side` is 1 for the front and -1 for the back.
  kernel::LightPath start_from(const MeshPoint& point, float side, uint32_t index) const {
    const kernel::Triangle& triangle = mesh_.triangles[point.triangle];
    kernel::LightPath path = kernel::start_path(&world_, &triangle, point.at, 1, index);
    path.normal = path.face_normal = path.face_normal * side;
    kernel::move_to_triangle(&world_, &path, &triangle, point.at);
    kernel::choose_first_direction(&world_, &path);
    return path;
  }

  // How many random walks from one side of the piece reach the sky.
  uint32_t count_ways_out(uint32_t piece, float side) const {
    uint32_t ways = 0;
    uint32_t index = 0;
    for (const MeshPoint& point : spread_points(mesh_, pieces_[piece], kPointsPerSide)) {
      kernel::LightPath path = start_from(point, side, index++);
      while (++path.depth <= kWalkLength) {
        const kernel::Ray ray = kernel::make_ray(&world_, &path, path.direction);
        const kernel::Hit hit = kernel::find_hit(&world_, &path, kernel::kCastsSolid, ray);
        if (hit.distance == VB_FAR) ++ways;
        if (hit.triangle == VB_NONE) break;
        kernel::move_to_hit(&world_, &path, &ray, &hit, false);
        kernel::choose_bounce_direction(&world_, &path);
      }
    }
    return ways;
  }

  SideTally look_from(uint32_t piece, float side, uint32_t count) const {
    SideTally tally;
    const float share = 1 / static_cast<float>(count);
    const glm::vec3 size = boxes_[piece].high - boxes_[piece].low;
    const float margin = kHairline + std::min({size.x, size.y, size.z}) / 4;
    uint32_t index = 0;
    for (const MeshPoint& point : spread_points(mesh_, pieces_[piece], count)) {
      kernel::LightPath path = start_from(point, side, index++);
      const auto is_seen_by = [&](const kernel::Eye& eye) {
        return kernel::solid_angle_from_eye(&world_, &path, &eye) > 0;
      };
      if (std::ranges::any_of(scene_.eyes, is_seen_by)) tally.seen_by_eyes += share;

      const kernel::Ray ray = kernel::make_ray(&world_, &path, path.direction);
      const kernel::Hit hit = kernel::find_hit(&world_, &path, kernel::kCastsSolid, ray);
      if (hit.distance == VB_FAR) tally.escaped += share;
      if (hit.triangle == VB_NONE) {
        tally.outside += share;
        continue;
      }
      if (boxes_[piece].holds(from_kernel(ray.origin + ray.direction * hit.distance), margin))
        tally.within += share;
      const bool is_front = kernel::hits_front(&world_, &path, &ray, &hit);
      (is_front ? tally.open : tally.behind_faces) +=
          share * std::min(hit.distance / kOpenSpace, 1.0F);
      if (is_front) tally.room += share * std::min(hit.distance / VB_ROOM_SIZE, 1.0F);
    }
    tally.open += tally.escaped;
    return tally;
  }

  // A piece that encloses its own front is a room if it shines or holds something, and else a solid
  // that is inside out.
  bool is_room(uint32_t piece) const {
    const Box& own = boxes_[piece];
    const auto shines = [&](uint32_t t) {
      return from_kernel(mesh_.surfaces[mesh_.triangles[t].surface].emission) != glm::vec3(0);
    };
    const auto is_inside = [&](const Box& box) {
      // A ceiling light may be recessed, and furniture sunk into the floor.
      return box.diagonal() < own.diagonal() && own.holds(box.centre(), own.diagonal() / 50);
    };
    return std::ranges::any_of(pieces_[piece], shines) || std::ranges::any_of(boxes_, is_inside) ||
           std::ranges::any_of(mesh_.lamp_places, [&](glm::vec3 p) { return own.holds(p); });
  }

  const KernelScene& scene_;
  const Mesh& mesh_;
  const kernel::World& world_;
  const std::vector<std::vector<uint32_t>>& pieces_;
  std::vector<Box> boxes_;  // of each piece, and then of what each surface has in no piece
};

void negate(float* xyz) { store(-from_kernel(xyz), xyz); }

}  // namespace

ChosenSides turn_to_baked_sides(KernelScene& scene, const kernel::World& world) {
  Mesh& mesh = scene.mesh;
  const auto has_flag = [&](uint32_t surface, uint32_t flag) {
    return (mesh.surfaces[surface].flags & flag) != 0;
  };
  ChosenSides parts;
  const auto turn_vertex = [&](uint32_t v) {
    negate(mesh.vertices[v].normal);
    parts.vertices.push_back(v);
  };
  for (uint32_t v = 0; v < mesh.vertex_surfaces.size(); ++v) {
    if (has_flag(mesh.vertex_surfaces[v], kernel::kBackSide)) turn_vertex(v);
  }
  std::vector<uint32_t> candidates;
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    if (has_flag(mesh.triangles[t].surface, kernel::kBackSide)) negate(mesh.triangles[t].normal);
    if (has_flag(mesh.triangles[t].surface, kernel::kOpenSide)) candidates.push_back(t);
  }
  if (candidates.empty()) return parts;

  const std::vector<std::vector<uint32_t>> pieces = find_oriented_pieces(mesh, candidates);
  const SideChooser chooser(scene, world, pieces);
  std::vector<Verdict> verdicts(pieces.size());
  parallel_for(pieces.size(), [&](size_t piece) {
    verdicts[piece] = chooser.judge(static_cast<uint32_t>(piece));
  });

  // A flat part's vertex can be in several pieces, and follows the most of its triangles.
  std::vector<int> votes(mesh.vertex_surfaces.size());
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    for (const uint32_t t : pieces[piece]) {
      kernel::Triangle& triangle = mesh.triangles[t];
      const bool turns = verdicts[piece] == Verdict::kTurn;
      for (const uint32_t vertex : triangle.vertex) votes[vertex] += turns ? 1 : -1;
      if (verdicts[piece] == Verdict::kKeep) continue;
      (turns ? parts.turned : parts.in_doubt).insert(mesh.surface_parts[triangle.surface]);
      if (turns) negate(triangle.normal);
    }
  }
  for (uint32_t v = 0; v < votes.size(); ++v) {
    if (votes[v] > 0) turn_vertex(v);
  }
  std::ranges::sort(parts.vertices);
  return parts;
}

}  // namespace vbake
