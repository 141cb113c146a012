#include "tests/fuzz/parsers.h"

#include "bake/compare/compare.h"
#include "bake/cull/cull_scene.h"
#include "bake/passes/pass_file.h"
#include "bake/scene/kernel_scene.h"
#include "commands/bench/bench_file.h"
#include "commands/flags/asset_flags.h"
#include "commands/flags/config_file.h"
#include "io/bad_input.h"
#include "io/gltf/gltf.h"
#include "io/view_list.h"

namespace vbake::test {
namespace {

Path fixture(const char* name) { return Path(VBAKE_SOURCE_DIR) / name; }

void use_asset(const Path& path) {
  LoadOptions options;
  if (is_gltf_file(path)) options.state.time = 0.5;
  const Asset asset = load_asset(path, options);
  prepare_scene(asset.scene, {});
  const size_t vertices = asset.scene.positions.size();
  add_attributes(asset, {{{"_AO", 1, std::vector<float>(vertices)}}, "{}"});
  survey_materials(asset);
  add_attributes(asset, {{{"TEXCOORD_2", 2, std::vector<float>(2 * vertices)}}, "{}", false, 2},
                 {.posed = true, .dequantizes = true, .encodes_meshopt = true});
  std::vector<uint8_t> keep(asset.scene.triangles.size());
  for (size_t t = 0; t < keep.size(); t += 2) keep[t] = 1;
  strip_triangles(asset, keep);
  prepare_cull(asset.scene, {});
}

void use_config(const Path& path) {
  BakeRequest request;
  apply_config(path, bake_flags(request), {"min-size", "max-size", "max-triangles"});

  validate(request.settings);

  validate(request.run);
}

void use_baseline(const Path& path) {
  static const Baseline sound = load_baseline(fixture("data/overhang-v1.h5"));
  const Baseline baseline = load_baseline(path);
  compare(baseline, sound, {});
  compare(sound, baseline, {});
  if (baseline.result) restore_asset(*baseline.result);
}

void use_file(std::string_view parser, const Path& path) {
  if (parser == "gltf" || parser == "glb" || parser == "obj" || parser == "ply" || parser == "stl")
    use_asset(path);
  if (parser == "config") use_config(path);
  if (parser == "result" || parser == "digest") use_baseline(path);
  if (parser == "pass") PassReader(path).verify();
  if (parser == "views") {
    for (const Camera& camera : load_view_list(path))
      raster::OcclusionBuffer({8, 8}).clear(CameraView(camera, KernelSpace(), 1).matrix());
  }
  if (parser == "bench") {
    const Bench bench = parse_bench(as_text(read_file(path)));
    plot_benches({bench, bench});
    bench_as_csv(bench);
  }
}

// A pass file is bound to its own name and to its folder's, so both are the same in every run.
Path input_file(std::string_view parser, const Path& scratch) {
  create_folders(scratch / "inputs");
  return scratch / "inputs" / fmt::format("input.{}", parser == "digest" ? "json" : parser);
}

}  // namespace

bool parse_as(std::string_view parser, std::span<const uint8_t> input, const Path& scratch) {
  const Path path = input_file(parser, scratch);
  write_file(path, input);
  try {
    use_file(parser, path);
    return true;
  } catch (const BadInput&) {
    return false;
  } catch (const LostFile&) {
    return false;
  }
}

Bytes make_seed(std::string_view parser, const Path& scratch) {
  const auto bytes_of = [](const std::string& text) { return Bytes(text.begin(), text.end()); };
  if (parser == "gltf") return read_file(fixture("tests/fuzz/features.gltf"));
  if (parser == "glb") return load_asset(fixture("tests/fuzz/features.gltf")).glb;
  if (parser == "obj") return read_file(fixture("tests/fuzz/features.obj"));
  if (parser == "ply") return read_file(fixture("tests/fuzz/features.ply"));
  if (parser == "stl") return read_file(fixture("tests/fuzz/features.stl"));
  if (parser == "config") return read_file(fixture("data/car.toml"));
  if (parser == "views") return read_file(fixture("data/views.json"));
  if (parser == "result") return read_file(fixture("data/overhang-v1.h5"));
  if (parser == "digest") return read_file(fixture("data/overhang-v2.digest.json"));
  if (parser == "bench") {
    Bench bench;
    bench.measurements = {{{"trace", 2000, 8, "cpu", 1, 1}, {6, 5, 7}, 12, 99},
                          {{"trace", 2000, 8, "cpu", 1, 2}, {3}, 12, 99}};
    return bytes_of(bench_as_json(bench));
  }
  write_bytes_as_pass_file(input_file(parser, scratch), bytes_of("some bytes"));
  return read_file(input_file(parser, scratch));
}

}  // namespace vbake::test
