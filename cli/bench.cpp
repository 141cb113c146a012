#include "bake/compare/digest.h"
#include "cli/command.h"
#include "cli/run_output.h"
#include "commands/bench/bench_file.h"

namespace vbake::cli {
namespace {

struct BenchFlags {
  BenchRequest request;
  std::vector<Path> outputs;
  std::vector<Path> against;
  std::optional<Path> from;
  double tolerance = 0.05;
  bool has_triangles = false;
  Verbosity verbosity;
};

// A flag for a list of values to sweep. A value that is listed twice is measured once.
template <class T, class Parse>
Flag sweep_flag(const char* name, const char* help, std::vector<T>& target, Parse parse) {
  return {name, Syntax::kList, "A,B", help, [&target, parse](Text text) {
            std::set<T> values;
            for (const std::string_view item : split_list(text)) values.emplace(parse(item));
            target.assign(values.begin(), values.end());
          }};
}

Bench load_bench(const Path& path) {
  const Bytes text = read_file(path);
  return with_error_context(path.string(), [&] { return parse_bench(as_text(text)); });
}

Bench measure_with_progress(const BenchFlags& flags) {
  ProgressMeter meter;
  RunOptions watched;
  attach_progress(watched, meter, flags.verbosity);
  BenchRequest request = flags.request;
  request.progress = watched.progress;
  return run_bench(request);
}

void print_bench(const Bench& bench) {
  fmt::print("{:<9}{:>10}{:>8}{:>20}{:>10}{:>12}{:>9}  case\n", "kernel", "median s", "spread",
             "a second", "speed-up", "efficiency", "peak MB");
  for (const Measurement& m : bench.measurements) {
    const std::string rate = m.rate() < 1e5 ? fmt::format("{:.0f} {}", m.rate(), m.unit())
                                            : fmt::format("{:.2f}M {}", m.rate() / 1e6, m.unit());
    fmt::print("{:<9}{:10.3f}{:7.1f}%{:>20}{:10.2f}{:11.0f}%{:9}  {}\n", m.what.kernel, m.median(),
               100 * m.spread() / m.median(), rate, bench.speed_up(m), 100 * bench.efficiency(m),
               m.peak_bytes / 1'000'000, describe_case(m.what));
    if (const kernel::DeviceCounters& c = m.counters; c.waves > 0)
      fmt::print(
          "{:9}host {:.3f} s; {} MB to the device and {} MB back; {} blocking calls in {} waves\n",
          "", c.host_seconds, c.bytes_to_device / 1'000'000, c.bytes_from_device / 1'000'000,
          c.blocking_calls, c.waves);
  }
}

void save_benches(const std::vector<Bench>& benches, const Path& output) {
  if (extension_of(output) == ".svg") return save_file(output, plot_benches(benches));
  save_file(output, extension_of(output) == ".csv" ? bench_as_csv(benches.back())
                                                   : bench_as_json(benches.back()));
}

void validate_bench_flags(const BenchFlags& flags) {
  for (const Path& output : flags.outputs) {
    if (!std::set<std::string>{".json", ".csv", ".svg"}.contains(extension_of(output)))
      reject("{}: an output's name must end in .json, .csv or .svg", output.string());
  }
  if (!flags.outputs.empty()) require_outputs(flags.outputs, flags.against);
  std::ranges::for_each(flags.outputs, refuse_to_overwrite_digest);
  if (flags.tolerance < 0) reject("--tolerance must be 0 or more");
  if (flags.request.asset && flags.has_triangles)
    reject("--triangles is for the generated scenes, not for an asset");
}

int run(const BenchFlags& flags) {
  validate_bench_flags(flags);
  std::vector<Bench> benches;
  std::ranges::transform(flags.against, std::back_inserter(benches), load_bench);
  std::ranges::stable_sort(benches, {}, &Bench::created);
  const Bench bench =
      benches.emplace_back(flags.from ? load_bench(*flags.from) : measure_with_progress(flags));
  for (const Path& output : flags.outputs) save_benches(benches, output);
  if (!flags.verbosity.json) print_bench(bench);

  Json json = Json::parse(bench_as_json(bench));
  int status = 0;
  if (benches.size() > 1) {
    const Bench& before = benches[benches.size() - 2];
    if (before.host != bench.host || before.isa != bench.isa)
      fmt::print(stderr, "note: the earlier run was on another machine\n");
    for (const auto& [what, ratio, is_slower] : with_error_context(
             "--against", [&] { return compare_benches(before, bench, flags.tolerance); })) {
      json["against"].push_back({{"kernel", what.kernel},
                                 {"case", describe_case(what)},
                                 {"time_ratio", ratio},
                                 {"slower", is_slower}});
      if (!flags.verbosity.json)
        fmt::print("{:<8}{:<9}{:5.2f}x the time  {}\n", is_slower ? "SLOWER" : "", what.kernel,
                   ratio, describe_case(what));
      if (is_slower) status = kFoundSomething;
    }
  }
  if (flags.verbosity.json) print_json(json);
  return status;
}

}  // namespace

Command bench_command() {
  using enum Syntax;
  const auto state = std::make_shared<BenchFlags>();
  BenchFlags& f = *state;
  BenchRequest& r = f.request;
  Flag triangles =
      sweep_flag("triangles", "Sizes of the generated scenes (200000)", r.triangles, parse_count);
  triangles.set = [&f, set = triangles.set](Text t) {
    f.has_triangles = true;
    set(t);
  };
  return {
      "bench",
      "Measure how the kernels and the whole bake scale",
      "vbake bench --threads 1,2,4 --triangles 50000,200000 -o now.json -o now.svg --against "
      "earlier.json",
      {{"asset", kOperand, "FILE", "What to measure on (the demo car, and a city for raster)",
        [&r](Text t) { r.asset = t; }},
       sweep_flag(
           "kernels", "Of trace, gather, raster, bake, traverse and embree (all)", r.kernels,
           [](std::string_view t) { return kBenchKernels.at(parse_choice(t, kBenchKernels)); }),
       sweep_flag("threads", "Counts of threads (powers of two, and all)", r.threads, parse_count),
       sweep_flag("shards", "Counts of shards (1)", r.shards, parse_count),
       sweep_flag("device", "Of cpu, opencl[:N] and cuda[:N] (cpu)", r.devices,
                  [](std::string_view t) { return t; }),
       sweep_flag("samples", "Counts of samples (64)", r.samples, parse_count),
       triangles,
       count_flag("warm-ups", "Runs of each case that do not count ({})", r.warm_ups),
       count_flag("repeats", "Runs that do ({})", r.repeats),
       {"output", kPaths, "FILE", "A .json, a .csv or a plot as .svg; repeatable",
        [&f](Text t) { f.outputs.emplace_back(t); }, 'o'},
       {"against", kPaths, "FILE.json",
        "Exit 1 if slower than the latest of these, and plot them all; repeatable",
        [&f](Text t) { f.against.emplace_back(t); }},
       {"tolerance", kValue, "SHARE", "The slow-down that passes, beyond the noise (0.05)",
        [&f](Text t) { f.tolerance = parse_number(t); }},
       {"from", kPath, "FILE.json", "Take this file's figures, and measure nothing",
        [&f](Text t) { f.from = t; }},
       switch_flag("json", "Print one JSON object", f.verbosity.json),
       switch_flag("quiet", "Print no progress", f.verbosity.quiet)},
      [state] { return run(*state); }};
}

}  // namespace vbake::cli
