#include <fmt/chrono.h>
#include <malloc.h>

#include <fstream>

#include "bake/cull/view_culler.h"
#include "bake/parallel.h"
#include "bake/version.h"
#include "cluster/stopwatch.h"
#include "commands/bake.h"
#include "commands/bench/bake_rays.h"
#include "commands/bench/bench.h"
#include "io/bad_input.h"
#include "io/demo/car.h"
#include "io/demo/city.h"
#include "io/process.h"
#include "kernels/transport/records.h"

namespace vbake {
namespace {

constexpr uint32_t kTrianglesPerBuilding = 20;
constexpr size_t kBenchFrames = 512;

void reset_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

uint64_t read_peak_memory() {
  std::ifstream status("/proc/self/status");
  uint64_t kibibytes = 0;
  for (std::string word; kibibytes == 0 && status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

// The time during which any thread was in `kernel`. That leaves out a pass's reading, and its wait
// for the BVH.
double busy_seconds(std::vector<TimeSpan> spans, const std::string& kernel) {
  std::erase_if(spans, [&](const TimeSpan& span) { return span.name != kernel; });
  std::ranges::sort(spans, {}, &TimeSpan::start);
  int64_t busy = 0;
  int64_t reached = 0;
  for (const TimeSpan& span : spans) {
    busy += std::max(span.end, reached) - std::max(span.start, reached);
    reached = std::max(span.end, reached);
  }
  return static_cast<double>(std::max<int64_t>(busy, 1)) * 1e-6;
}

class BenchRunner {
 public:
  explicit BenchRunner(const BenchRequest& request) : request_(request) {}

  std::vector<Measurement> measure() {
    const std::optional<Scene> given =
        request_.asset ? std::optional(load_asset(*request_.asset).scene) : std::nullopt;
    const auto sizes =
        given ? std::vector{static_cast<uint32_t>(given->triangles.size())} : request_.triangles;
    for (const uint32_t triangles : sizes) {
      if (wants("raster"))
        sweep_raster(
            given ? *given : generate_city(std::max(triangles / kTrianglesPerBuilding, 1U)),
            triangles);
      if (wants("trace") || wants("gather") || wants("bake"))
        sweep_bakes(given ? *given : generate_car(triangles), triangles);
      if (wants("traverse") || wants("embree"))
        sweep_traversals(given ? *given : generate_car(triangles), triangles);
    }
    std::vector<Measurement> measurements;
    for (const auto& [what, measurement] : measurements_) {
      if (wants(what.kernel)) measurements.push_back(measurement);
    }
    return measurements;
  }

 private:
  bool wants(const std::string& kernel) const {
    return std::ranges::count(request_.kernels, kernel) > 0;
  }

  // Interleaves the cases' repeats, so that a drift in the machine's speed favours no case.
  void run_interleaved(const std::vector<BenchCase>& cases,
                       const std::function<void(BenchCase)>& run_once) {
    const size_t rounds = request_.warm_ups + request_.repeats;
    for (size_t turn = 0; turn < rounds * cases.size(); ++turn) {
      const BenchCase& what = cases[turn % cases.size()];
      is_warmed_up_ = turn / cases.size() >= request_.warm_ups;
      report_progress_ = [=, this, turns = rounds * cases.size()](double done) {
        if (request_.progress)
          request_.progress(fmt::format("{} of {} triangles", what.kernel, what.triangles),
                            (static_cast<double>(turn) + done) / static_cast<double>(turns));
      };
      report_progress_(0);
      set_thread_count(static_cast<int>(what.threads));
      reset_peak_memory();
      run_once(what);
    }
  }

  void add(BenchCase what, const char* name, double seconds, double work,
           const kernel::DeviceCounters& counters = {}) {
    if (!is_warmed_up_) return;
    what.kernel = name;
    Measurement& measurement = measurements_[what];
    measurement.what = what;
    measurement.seconds.push_back(seconds);
    measurement.work = work;
    measurement.counters = counters;
    measurement.peak_bytes = std::max(measurement.peak_bytes, read_peak_memory());
  }

  void sweep_bakes(const Scene& scene, uint32_t triangles) {
    std::vector<BenchCase> cases;
    for (const uint32_t samples : request_.samples) {
      for (const std::string& device : request_.devices) {
        for (const uint32_t shards : request_.shards) {
          for (const uint32_t threads : request_.threads)
            cases.push_back({"bake", triangles, samples, device, shards, threads});
        }
      }
    }
    run_interleaved(cases, [&](const BenchCase& what) { bake_once(scene, what); });
  }

  void bake_once(const Scene& scene, const BenchCase& what) {
    Settings settings;
    settings.samples = what.samples;
    RunOptions options;
    options.devices = {what.device};
    options.shards = what.shards;
    options.progress = [&](const std::string&, double done) { report_progress_(done); };
    const Recording recording;
    const Stopwatch stopwatch;
    const Execution execution = bake_scene(scene, settings, options).execution;
    add(what, "bake", stopwatch.seconds(), static_cast<double>(execution.rays), execution.device);
    const std::vector<TimeSpan> spans = recording.spans();
    const auto trace = std::ranges::find(execution.times, "trace", &PassTime::pass);
    add(what, "trace", busy_seconds(spans, "trace"), static_cast<double>(trace->rays));
    double links = 0;
    for (const TimeSpan& span : spans)
      links += span.name == "gather" ? static_cast<double>(span.bytes) / sizeof(kernel::Link) : 0;
    add(what, "gather", busy_seconds(spans, "gather"), links);
  }

  // Closest hits of the same rays: by the traversal of a bake, and by Embree's. Neither has splits.
  void sweep_traversals(const Scene& asset, uint32_t triangles) {
    const KernelScene scene = prepare_scene(asset, {});
    std::vector<kernel::RayQueue> queues = draw_bake_rays(scene);
    const auto own = scene.build_bvh();
    const auto embree = kernel::make_embree_tracer(scene.mesh.geometry(), kernel::kCastsSolid,
                                                   {.threads = thread_count()});
    std::vector<BenchCase> cases;
    for (const uint32_t threads : request_.threads) {
      for (const char* name : {"traverse", "embree"}) {
        if (wants(name)) cases.push_back({name, triangles, 0, "", 0, threads});
      }
    }
    run_interleaved(cases, [&](const BenchCase& what) {
      const kernel::Tracer& tracer =
          what.kernel == "embree" ? *embree : own->tracer(kernel::kCastsSolid);
      const Stopwatch stopwatch;
      parallel_for(queues.size(), [&](size_t q) {
        tracer.trace(kernel::Query::kClosest, queues[q], VB_QUEUE_SIZE);
      });
      add(what, what.kernel.c_str(), stopwatch.seconds(),
          static_cast<double>(queues.size() * VB_QUEUE_SIZE));
    });
  }

  void sweep_raster(const Scene& asset, uint32_t triangles) {
    const CullScene scene = prepare_cull(asset, {});
    const ViewCuller culler(scene);
    std::vector<BenchCase> cases;
    for (const uint32_t threads : request_.threads)
      cases.push_back({"raster", triangles, 0, "", 0, threads});
    run_interleaved(cases, [&](const BenchCase& what) {
      std::vector<raster::OcclusionBuffer> buffers(what.threads);
      std::atomic<size_t> next = 0;
      const Stopwatch stopwatch;
      parallel_for(buffers.size(), [&](size_t lane) {
        for (size_t frame = next++; frame < kBenchFrames; frame = next++)
          culler.cull(scene.views[frame % scene.views.size()], buffers[lane]);
      });
      add(what, "raster", stopwatch.seconds(), kBenchFrames);
    });
  }

  const BenchRequest& request_;
  std::map<BenchCase, Measurement> measurements_;
  std::function<void(double)> report_progress_;
  bool is_warmed_up_ = false;
};

void validate_bench(const BenchRequest& request) {
  if (request.repeats < 1 || request.repeats > 1000 || request.warm_ups > 1000)
    reject("--repeats must be from 1 to 1000, and --warm-ups at most that");
  RunOptions options;
  options.devices = request.devices;
  Settings settings;
  for (const uint32_t threads : request.threads) {
    if ((options.threads = threads) == 0) reject("--threads must be 1 or more");
    for (const uint32_t shards : request.shards) {
      options.shards = shards;
      validate(options);
    }
  }
  for (const uint32_t samples : request.samples) {
    settings.samples = samples;
    validate(settings);
  }
}

}  // namespace

Bench run_bench(BenchRequest request) {
  if (request.threads.empty()) {
    for (uint32_t threads = 1; threads < processor_count(); threads *= 2)
      request.threads.push_back(threads);
    request.threads.push_back(processor_count());
  }
  validate_bench(request);
  Bench bench;
  bench.created = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  bench.vbake = fmt::format("{} {}", version(), method_version().substr(0, 8));
  bench.host = host_name();
  bench.isa = kernel::name_of(kernel::best_isa());
  bench.asset = request.asset.value_or("").filename();
  const int threads = thread_count();
  bench.measurements = BenchRunner(request).measure();
  set_thread_count(threads);
  return bench;
}

}  // namespace vbake
