#include "bake/cull/cull_passes.h"

#include "bake/parallel.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

constexpr size_t kViewsPerStep = 256;  // views between two progress reports
constexpr size_t kTrianglesPerStep = 16384;
constexpr Resolution kDefaultDisplay{1920, 1080};

void write_culled(const Path& path, const Culled& culled) {
  PassWriter file(path);
  file.add("views", 0, culled.views);
  file.add("visible", 0, culled.visible);
  file.add("vertex_counts", 0, culled.vertex_counts);
  file.add("seen_triangles", 0, culled.seen_triangles);
  file.commit();
}

template <class T, class Join>
void join_each(std::vector<T>& all, const std::vector<T>& more, Join join) {
  all.resize(more.size());
  std::ranges::transform(all, more, all.begin(), join);
}

CullScene read_cull_scene(const Path& path) {
  const PassReader file(path);
  CullScene scene;
  CullScene::for_each_array(scene,
                            [&](const char* name, auto& array) { file.read(name, 0, array); });
  return scene;
}

}  // namespace

VertexArray Culled::visibility() const {
  VertexArray shares;
  for (const uint32_t count : vertex_counts)
    shares.values.push_back(static_cast<float>(count) / static_cast<float>(views.size()));
  return shares;
}

// Visibility does not depend on the seed, but another processor may round a ray differently in a
// few views.
std::vector<PartNoise> Culled::visibility_noise() const {
  const float view = 1 / static_cast<float>(views.size());
  return std::vector<PartNoise>(views.at(0).visible + views[0].outside + views[0].occluded,
                                {0.1F * view, 0.02F * view});
}

class ShardCuller {
 public:
  // Both arguments must outlive this object.
  ShardCuller(const CullJob& job, const CullScene& scene);

  // Returns the rays traced.
  uint64_t run(uint32_t shard, const TaskProgress& progress);

 private:
  void cull_views(std::span<const CameraView> views, Culled& culled, const TaskProgress& progress);
  void mark_triangles(std::span<const CameraView> views, uint32_t shard,
                      const TaskProgress& progress);

  const CullJob& job_;
  const CullScene& scene_;
  ViewCuller culler_;
  std::unique_ptr<VisibilityTracer> tracer_;
};

ShardCuller::ShardCuller(const CullJob& job, const CullScene& scene)
    : job_(job), scene_(scene), culler_(scene) {
  if (job.wanted.vertices || job.wanted.triangles)
    tracer_ = std::make_unique<VisibilityTracer>(scene, job.isa);
}

uint64_t ShardCuller::run(uint32_t shard, const TaskProgress& progress) {
  const size_t first = scene_.views.size() * shard / job_.shards;
  const auto views = std::span(scene_.views)
                         .subspan(first, scene_.views.size() * (shard + 1) / job_.shards - first);
  Culled culled;
  cull_views(views, culled, [&](double done) { progress(job_.wanted.triangles ? 0 : done); });
  if (job_.wanted.vertices) culled.vertex_counts = tracer_->take_vertex_counts();
  if (job_.wanted.triangles) {
    mark_triangles(views, shard, progress);
    culled.seen_triangles = tracer_->take_marks();
  }
  write_culled(job_.file_of_shard(shard), culled);
  return tracer_ ? tracer_->take_rays() : 0;
}

void ShardCuller::cull_views(std::span<const CameraView> views, Culled& culled,
                             const TaskProgress& progress) {
  const Timed timed(SpanKind::kCompute, "cull views");
  std::vector<raster::OcclusionBuffer> buffers;
  while (buffers.size() < std::min(views.size(), static_cast<size_t>(thread_count())))
    buffers.emplace_back(buffer_options(job_.settings, job_.isa));
  culled.views.resize(views.size());
  for (size_t first = 0; first < views.size(); first += kViewsPerStep) {
    progress(static_cast<double>(first) / static_cast<double>(views.size()));
    std::vector<std::vector<uint32_t>> kept(std::min(kViewsPerStep, views.size() - first));
    parallel_for(buffers.size(), [&](size_t lane) {
      for (size_t v = lane; v < kept.size(); v += buffers.size()) {
        const std::vector<raster::Verdict> verdicts = culler_.cull(views[first + v], buffers[lane]);
        for (uint32_t part = 0; part < verdicts.size(); ++part) {
          if (verdicts[part] == raster::Verdict::kVisible) kept[v].push_back(part);
        }
        const auto count = [&](raster::Verdict verdict) {
          return static_cast<uint32_t>(std::ranges::count(verdicts, verdict));
        };
        culled.views[first + v] = {count(raster::Verdict::kVisible),
                                   count(raster::Verdict::kOutside),
                                   count(raster::Verdict::kOccluded)};
        if (job_.wanted.vertices) tracer_->count_vertices(views[first + v], kept[v]);
      }
    });
    for (const std::vector<uint32_t>& parts : kept)
      culled.visible.insert(culled.visible.end(), parts.begin(), parts.end());
  }
}

// A shard tests all triangles against its own views. In an orbit, it tests its own share of the
// triangles from all directions instead.
void ShardCuller::mark_triangles(std::span<const CameraView> views, uint32_t shard,
                                 const TaskProgress& progress) {
  const Timed timed(SpanKind::kCompute, "mark triangles");
  tracer_->mark_kept_parts();
  for (size_t v = 0; v < views.size() && !job_.orbits; ++v) {
    progress(0.5 * static_cast<double>(v) / static_cast<double>(views.size()));
    tracer_->mark_through_pixels(views[v], job_.settings.display.value_or(kDefaultDisplay));
  }
  const size_t triangles = scene_.triangles.size();
  for (size_t first = 0; first < triangles; first += kTrianglesPerStep) {
    const double done = static_cast<double>(first) / static_cast<double>(triangles);
    progress(job_.orbits ? done : 0.5 + done / 2);
    parallel_for(std::min(kTrianglesPerStep, triangles - first), [&](size_t i) {
      const auto triangle = static_cast<uint32_t>(first + i);
      if (!job_.orbits) {
        tracer_->mark_if_seen_by(views, triangle);
      } else if (triangle % job_.shards == shard) {
        tracer_->mark_if_seen_from_outside(triangle);
      }
    });
  }
}

CullPasses::CullPasses(CullJob job, const CullScene* scene) : job_(std::move(job)), scene_(scene) {}

CullPasses::~CullPasses() = default;

void CullPasses::publish_scene() const {
  if (scene_ == nullptr || is_intact_pass_file(job_.scene_file())) return;
  PassWriter file(job_.scene_file());
  CullScene::for_each_array(*scene_,
                            [&](const char* name, const auto& array) { file.add(name, 0, array); });
  file.commit();
}

uint64_t CullPasses::run_cull(uint32_t shard, const TaskProgress& progress) {
  kernel::require_isa(job_.isa);
  if (scene_ == nullptr && !read_scene_) read_scene_ = read_cull_scene(job_.scene_file());
  // A culler that has thrown may hold half of a shard's results, so it is kept only after a
  // success.
  auto culler =
      culler_ ? std::move(culler_)
              : std::make_unique<ShardCuller>(job_, scene_ != nullptr ? *scene_ : *read_scene_);
  const uint64_t rays = culler->run(shard, progress);
  culler_ = std::move(culler);
  return rays;
}

void CullPasses::run_collate() {
  culler_.reset();
  Culled all;
  for (uint32_t shard = 0; shard < job_.shards; ++shard) {
    const Culled own = read_culled(job_.file_of_shard(shard));
    all.views.insert(all.views.end(), own.views.begin(), own.views.end());
    all.visible.insert(all.visible.end(), own.visible.begin(), own.visible.end());
    join_each(all.vertex_counts, own.vertex_counts, std::plus<>());
    join_each(all.seen_triangles, own.seen_triangles, std::bit_or<uint8_t>());
  }
  write_culled(job_.result_file(), all);
}

Culled read_culled(const Path& path) {
  const PassReader file(path);
  return {file.read<ViewCounts>("views"), file.read<uint32_t>("visible"),
          file.read<uint32_t>("vertex_counts"), file.read<uint8_t>("seen_triangles")};
}

}  // namespace vbake
