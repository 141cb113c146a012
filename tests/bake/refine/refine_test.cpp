#include <glm/ext/matrix_transform.hpp>
#include <numbers>

#include "bake/result/result_file.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

class Refining : public Sandbox {
 public:
  Result bake(const std::string& flags) {
    write("in.glb", encode_glb(scene));
    notes = must("vbake bake in.glb -o out.h5 --device cpu " + flags).err;
    return read_result(*this / "out.h5");
  }

  Result bake_with_config(const std::string& config) {
    write("rules.toml", config);
    return bake("--config rules.toml");
  }

  Scene scene;
  std::string notes;
};

std::span<const glm::uvec3> triangles_of(const Result& result, size_t part) {
  const Range own = result.parts[part].triangles;
  return std::span(result.triangles).subspan(own.first, own.count);
}

// Summed as vectors' lengths, so that a triangle that is folded over counts twice.
double area_of(std::span<const dvec3> p, std::span<const glm::uvec3> triangles) {
  double area = 0;
  for (const glm::uvec3 t : triangles)
    area += glm::length(glm::cross(p[t.y] - p[t.x], p[t.z] - p[t.x])) / 2;
  return area;
}

size_t count_new_in(const Result& result, size_t part) {
  const Range own = result.parts[part].vertices;
  return static_cast<size_t>(std::ranges::count_if(result.new_vertices, [&](const NewVertex& v) {
    return v.index >= own.first && v.index < own.end();
  }));
}

// The first number of an output, at a point of a level part.
double value_at(const Result& result, const char* output, size_t part, double x, double z) {
  const VertexArray& array = result.data.at(output);
  for (const glm::uvec3 t : triangles_of(result, part)) {
    const auto column = [&](uint32_t v) {
      return dvec3(result.positions[v].x, 1, result.positions[v].z);
    };
    const dvec3 at =
        glm::inverse(glm::dmat3(column(t.x), column(t.y), column(t.z))) * dvec3(x, 1, z);
    if (at.x >= -1e-12 && at.y >= -1e-12 && at.z >= -1e-12)
      return glm::dot(at,
                      dvec3(array.values[t.x * array.width()], array.values[t.y * array.width()],
                            array.values[t.z * array.width()]));
  }
  FAIL("no triangle lies there");
  return 0;
}

// The RMS error over the square from -half to half, of part 0.
double floor_error(const Result& result, const char* output, double half,
                   const std::function<double(double, double)>& truth) {
  constexpr int kSide = 23;
  double sum = 0;
  for (int i = 0; i < kSide; ++i) {
    for (int j = 0; j < kSide; ++j) {
      const double x = half * (2 * (i + (j + 0.5) / kSide) / kSide - 1);
      const double z = half * (2 * (j + (i + 0.5) / kSide) / kSide - 1);
      sum += std::pow(value_at(result, output, 0, x, z) - truth(x, z), 2);
    }
  }
  return std::sqrt(sum) / kSide;
}

// From a point of the floor to the square of half side 0.5 that is centred 0.4 above the origin.
double roof_form_factor(double x, double z) {
  const auto corner = [](double a, double b) {
    const double along_a = std::hypot(a, 0.4);
    const double along_b = std::hypot(b, 0.4);
    return (a / along_a * std::atan(b / along_a) + b / along_b * std::atan(a / along_b)) /
           (2 * std::numbers::pi);
  };
  return corner(0.5 - x, 0.5 - z) + corner(0.5 + x, 0.5 - z) + corner(0.5 - x, 0.5 + z) +
         corner(0.5 + x, 0.5 + z);
}

void add_floor_and_roof(Scene& scene, double half_floor = 1.5) {
  add_square(scene, dvec3(0), kY, half_floor, dvec3(0));
  add_square(scene, 0.4 * kY, kY, 0.5, dvec3(0));
}

}  // namespace

TEST_CASE_METHOD(Refining, "a closed mesh stays closed and keeps its shape and its own vertices") {
  // A box with hard edges, whose lid is a part of its own, and a sphere with a seam and poles.
  add_box(scene, {0.5, -1, 0.25}, {2, 0.5, 1}, dvec3(0.5), Facing::kOut, 1, false);
  add_rectangle(scene, {0.5, -0.5, 0.25}, kZ, 2.0 * kX, dvec3(0.5));
  add_sphere(scene, dvec3(0.5), Facing::kOut, 5);
  write("in.glb", encode_glb(scene));
  const Scene before = load_asset(*this / "in.glb").scene;
  REQUIRE(open_length_of(before.positions, before.triangles) == 0);
  const Result result = bake("--refine 300 --sun 1,0.6,0.3 --ground --samples 4 -o out.glb");
  const Scene exported = load_asset(*this / "out.glb").scene;
  const double area = area_of(before.positions, before.triangles);
  CHECK(open_length_of(result.positions, result.triangles) == 0);
  CHECK(open_length_of(exported.positions, exported.triangles) == 0);
  CHECK(area_of(result.positions, result.triangles) == near(area, 1e-10));
  CHECK(area_of(exported.positions, exported.triangles) == near(area, 1e-5));
  CHECK(exported.triangles == result.triangles);

  std::vector<dvec3> own;
  for (size_t p = 0; p < 3; ++p) {
    CHECK(count_new_in(result, p) > 10);
    const auto first = result.positions.begin() + result.parts[p].vertices.first;
    own.insert(own.end(), first, first + before.parts[p].vertices.count);
  }
  CHECK(own == before.positions);
  for (const NewVertex& vertex : result.new_vertices) {
    const glm::uvec3 t = before.triangles.at(vertex.source_triangle);
    const glm::dmat3 corners(before.positions[t.x], before.positions[t.y], before.positions[t.z]);
    CHECK(glm::distance(corners * vertex.weights, result.positions[vertex.index]) < 1e-12);
    CHECK(result.positions[vertex.corners.y] == corners[1]);
  }
}

TEST_CASE_METHOD(Refining, "the budget of new vertices is spent and never passed") {
  const auto [budget, most] =
      GENERATE(table<std::string, size_t>({{"1", 1}, {"7", 7}, {"50%", 14}, {"1%", 0}}));
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5));
  add_box(scene, dvec3(0.1), dvec3(0.3), dvec3(0.5), Facing::kOut);
  const Result result = bake("--samples 1 --bounces 0 --refine " + budget);
  CHECK(result.positions.size() == 28 + result.new_vertices.size());
  CHECK(result.new_vertices.size() <= most);
  CHECK(result.new_vertices.size() + 1 >= most);
  for (const char* wrong : {"-1", "-5%", "1.5", "ten", "%"})
    check_refused(std::string("vbake bake in.glb -o out.h5 --refine=") + wrong, {"--refine"});
}

TEST_CASE_METHOD(Refining, "an evenly lit surface gains no vertex") {
  // Over a black ground, a slope's light is even and its samples are noisy.
  const std::string light = GENERATE("--sun 1,2,3", "--ground-height -2 --ground-albedo 0");
  add_square(scene, dvec3(0), {1, 0.7, 0.2}, 1, dvec3(0.5), GENERATE(1, 20));
  CHECK(bake("--refine 5000 --samples 1 " + light).new_vertices.empty());
  CHECK(Json::parse(must("vbake info out.h5 --json").out)["format_version"] == 1);
}

TEST_CASE_METHOD(Refining, "a soft shadow converges to its closed form and then takes no more") {
  add_floor_and_roof(scene);
  const auto error_with = [&](const std::string& budget) {
    return floor_error(bake("--outputs ao --refine " + budget), "ao", 1.5,
                       [](double x, double z) { return 1 - roof_form_factor(x, z); });
  };
  const double plain = error_with("0");
  CHECK(has(notes, "too few vertices"));
  CHECK(has(notes, "--refine adds some where they are needed: \"part0\"\n"));
  const double few = error_with("20");
  CHECK(!has(notes, "too few vertices"));
  const double more = error_with("150");
  CHECK(few < plain / 3);
  CHECK(more < few / 3);
  CHECK(error_with("1000000") < std::min(more, 0.005));
  const Result result = read_result(*this / "out.h5");
  CHECK(result.new_vertices.size() < 3000);
  CHECK(count_new_in(result, 1) == 0);
}

TEST_CASE_METHOD(Refining, "a mesh that is fine enough gets no note about refining") {
  add_square(scene, dvec3(0), kY, 1.5, dvec3(0), 16);
  add_square(scene, 0.4 * kY, kY, 0.5, dvec3(0));
  bake("--samples 1");
  CHECK(!has(notes, "--refine"));
}

TEST_CASE_METHOD(Refining, "new vertices follow the light of a sun and of an emitter") {
  add_floor_and_roof(scene);
  SECTION("a sun") {
    const auto lit = [](double x, double z) {
      return std::abs(x + 0.4) < 0.5 && std::abs(z) < 0.5 ? 0 : std::sqrt(0.5);
    };
    CHECK(floor_error(bake("--sky 0 --sun 1,1,0 --refine 300"), "illumination", 1.5, lit) < 0.03);
  }
  SECTION("an emitter that casts no shadow") {
    add_square(scene, 0.4 * kY, -kY, 0.5, dvec3(0));
    const Result result = bake_with_config(
        "sky = 0\nrefine = 150\n"
        "[[rule]]\npath = 'part1'\ncasts = false\n[[rule]]\npath = 'part2'\ncasts = false\nemit = "
        "1\n");
    CHECK(floor_error(result, "illumination", 1.5, roof_form_factor) < 0.01);
  }
}

TEST_CASE_METHOD(Refining, "a huge ground gets the shadow of what stands on it") {
  add_square(scene, {7, 0, 31}, kY, 2000, dvec3(0));
  add_square(scene, 0.4 * kY, kY, 0.5, dvec3(0), 30);
  CHECK(floor_error(bake("--outputs ao --refine 400"), "ao", 1,
                    [](double x, double z) { return 1 - roof_form_factor(x, z); }) < 0.03);
}

TEST_CASE_METHOD(Refining, "an eye or a rule says where the vertices go") {
  // Two floors, each under a roof. The eye is under the second roof.
  add_floor_and_roof(scene);
  add_square(scene, 5.0 * kX, kY, 1.5, dvec3(0));
  add_square(scene, {5, 0.4, 0}, kY, 0.5, dvec3(0));
  const std::string common = "refine = 100\nsamples = 1\nbounces = 0\n";
  const Result result = bake_with_config(
      common + GENERATE("eye = [5, 0.3, 0]", "[[rule]]\npath = 'part2'\nrefine-factor = 20"));
  CHECK(count_new_in(result, 2) > 2 * count_new_in(result, 0));
}

TEST_CASE_METHOD(Refining, "a part that a rule keeps as it is stays joined to its neighbour") {
  add_rectangle(scene, -kX, kZ, kX, dvec3(0));
  add_rectangle(scene, kX, kZ, kX, dvec3(0));
  add_square(scene, 0.4 * kY, kY, 0.5, dvec3(0));
  const Result result =
      bake_with_config("refine = 50\nsamples = 1\n[[rule]]\npath = 'part0'\nrefine = false");
  CHECK(count_new_in(result, 0) == 0);
  CHECK(count_new_in(result, 1) > 20);
  CHECK(open_length_of(result.positions, result.triangles) == near(12 + 4, 1e-9));
}

TEST_CASE_METHOD(Refining,
                 "a part is refined though one that is not drawn with it lies in its place") {
  add_floor_and_roof(scene);
  add_square(scene, dvec3(0), kY, 1.5, dvec3(0));
  scene.parts[0].path = "floor_LOD0";
  scene.parts[2].path = GENERATE("UCX_floor", "floor_LOD1");
  const Result result =
      bake_with_config("refine = 30\nsamples = 1\n[[rule]]\npath = '*_LOD1'\nrefine = false");
  CHECK(count_new_in(result, 0) == 30);
}

TEST_CASE_METHOD(Refining, "light that is not baked gets neither vertices nor a note") {
  add_floor_and_roof(scene);
  const std::string flags = "--outputs ao --max-distance 0.01 --sun 1,1,0 --samples 1 ";
  CHECK(bake(flags + "--refine 30").new_vertices.empty());
  bake(flags);
  CHECK(!has(notes, "--refine"));
}

TEST_CASE_METHOD(Refining, "no exported triangle is folded over far from the origin") {
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5));
  add_box(scene, {0.1, 0.1, 0.2}, {0.3, 0.3, 0.01}, dvec3(0.5), Facing::kOut);
  add_square(scene, {-0.3, 0.1, -0.2}, {1, 0.3, 2}, 0.4, dvec3(0.5));
  transform(scene, glm::rotate(glm::translate(glm::dmat4(1), dvec3(500)), 0.5,
                               glm::normalize(dvec3(1, 3, 2))));
  bake("--refine 1500 --sun 1,2,0.5 --bounces 0 --samples 1 --fit area -o out.glb");
  const Scene exported = load_asset(*this / "out.glb").scene;
  CHECK(exported.positions.size() > 1000);
  CHECK(std::ranges::count_if(exported.triangles, [&](glm::uvec3 t) {
          return glm::dot(area_vector(exported, t), dvec3(exported.normals[t.x])) <= 0;
        }) == 0);
}

TEST_CASE_METHOD(Refining, "no light leaks under a thin wall and no darkness out from it") {
  const std::string fit = GENERATE("surface", "area");
  // The finer floor has edges right under two of the walls.
  add_square(scene, dvec3(0), kY, 3, dvec3(0), GENERATE(1, 20));
  add_box(scene, {0.3, 0.2, -0.1}, {1.2, 0.5, 0.8}, dvec3(0), Facing::kIn);
  const Result result = bake("--side front --outputs ao --refine 400 --fit " + fit);
  for (int step = -9; step <= 9; ++step) {
    for (const double side : {-1, 1}) {
      CAPTURE(fit, step, side);
      const double x = 0.3 + 0.12 * step;
      const double z = -0.1 + 0.08 * step;
      // A wall that a point touches hides at most half of its sky.
      CHECK(value_at(result, "ao", 0, x, -0.1 + side * 0.795) < 0.03);
      CHECK(value_at(result, "ao", 0, 0.3 + side * 1.195, z) < 0.03);
      CHECK(value_at(result, "ao", 0, x, -0.1 + side * 0.805) > 0.44);
      CHECK(value_at(result, "ao", 0, 0.3 + side * 1.205, z) > 0.44);
    }
  }
}

TEST_CASE_METHOD(Refining, "the light does not jump at a T-junction") {
  add_rectangle(scene, -kX, kZ, kX, dvec3(0));
  add_rectangle(scene, kX, kZ, kX, dvec3(0), 8);
  add_square(scene, 0.4 * kY, kY, 0.5, dvec3(0));
  const auto largest_jump = [](const Result& result) {
    double jump = 0;
    for (int step = -19; step <= 19; ++step)
      jump = std::max(jump, std::abs(value_at(result, "ao", 0, 0, step / 20.0) -
                                     value_at(result, "ao", 1, 0, step / 20.0)));
    return jump;
  };
  CHECK(largest_jump(bake("--samples 64 --outputs ao")) > 0.1);
  const Result result = bake("--samples 64 --outputs ao --refine 100");
  CHECK(largest_jump(result) < 1e-6);
  // The two sides of a stitch meet within rounding, as they did before.
  std::vector<dvec3> rounded;
  for (const dvec3 p : result.positions) rounded.push_back(glm::round(p * 0x1p14) / 0x1p14);
  CHECK(open_length_of(rounded, result.triangles) == near(12 + 4, 1e-9));
}

TEST_CASE_METHOD(Refining, "degenerate and non-manifold triangles come through a refinement") {
  add_square(scene, 0.4 * kY, kY, 0.5, dvec3(0));
  add_square(scene, dvec3(0), kY, 1.5, dvec3(0.5));
  // On the floor's diagonal, from vertex 4 to 7: two fins, a copy of a triangle, a triangle with
  // its corners in a row, and two with corners in common. One vertex has no triangle.
  scene.positions.insert(scene.positions.end(), {0.2 * kY, -kY, dvec3(0), dvec3(1)});
  scene.normals.resize(12, glm::vec3(kY));
  scene.triangles.insert(
      scene.triangles.end(),
      {{4, 7, 8}, {7, 4, 9}, scene.triangles[2], {4, 10, 7}, {4, 4, 7}, {5, 5, 5}});
  scene.parts[1].vertices.count += 4;
  scene.parts[1].triangles.count += 6;
  const Result result = bake("--refine 120 --samples 16 -o out.glb");
  check_valid_gltf("out.glb");
  CHECK(result.new_vertices.size() > 100);
  CHECK(all_finite(result.data));
  CHECK(area_of(result.positions, result.triangles) ==
        near(area_of(scene.positions, scene.triangles), 1e-6));
  CHECK(open_length_of(result.positions, result.triangles) ==
        near(open_length_of(scene.positions, scene.triangles), 1e-6));
  CHECK(std::ranges::count(result.triangles, glm::uvec3(5)) == 1);
  CHECK(std::ranges::count(result.triangles, glm::uvec3(4, 4, 7)) == 1);
}

TEST_CASE_METHOD(Refining, "a refined bake has the same bits however it runs and is cached") {
  scene = make_still_life();
  const std::string flags = " --refine 60 --samples 8 --bounces 1 --isa baseline ";
  const Result direct = bake(flags + "--threads 1 -o direct.glb");
  const auto check_same = [&](const char* name) {
    const Result other = read_result(*this / name);
    CHECK(other.positions == direct.positions);
    CHECK(other.triangles == direct.triangles);
    CHECK(same_bits(other.data, direct.data));
  };
  const std::string rest = " in.glb --device cpu --work work --json" + flags;
  const Json local = Json::parse(
      must("vbake bake -o local.h5 --executor local --shards 3 --threads 3" + rest).out);
  check_same("local.h5");
  CHECK(local["new_vertices"] == direct.new_vertices.size());
  CHECK(Json::parse(must("vbake bake -o again.h5 --shards 3" + rest).out)["rays"] == 0);
  check_same("again.h5");

  // Other samples need no other mesh.
  const Ran reseeded =
      must("vbake bake -o reseeded.h5 --seed 5 --outputs illumination --explain" + rest);
  CHECK(!has(reseeded.err, "refine"));
  CHECK(read_result(*this / "reseeded.h5").triangles == direct.triangles);

  write("batch.toml", "[[asset]]\ninput = 'in.glb'\noutput = 'batch.h5'");
  const Json batch =
      Json::parse(must("vbake batch batch.toml --device cpu --work work --json" + flags).out);
  CHECK(batch["assets"][0]["new_vertices"] == direct.new_vertices.size());
  check_same("batch.h5");

  must("rm -r work && vbake plan -o planned.h5 -o planned.glb --plan build.ninja" + rest +
       " && rm in.glb && vbake gc work --max-size 0 && ninja && cmp planned.glb direct.glb");
  check_same("planned.h5");
}

TEST_CASE("a refined result of format version 2 keeps opening in every command") {
  const Sandbox sandbox;
  sandbox.must(R"(cp "$SOURCE/data/overhang-v2.h5" old.h5)");
  const Result result = read_result(sandbox / "old.h5");
  CHECK(result.new_vertices.size() == 40);
  CHECK(restore_asset(result).asset.scene.positions == result.positions);
  CHECK(sandbox.run(R"(vbake diff "$SOURCE/data/overhang-v1.h5" old.h5 --heat-map heat.glb)")
            .status == 1);
  sandbox.check_valid_gltf("heat.glb");
  sandbox.must(R"(vbake diff old.h5 old.h5 &&
      vbake relight old.h5 --sky 0.5 -o relit.h5 && vbake export relit.h5 -o a.glb &&
      vbake report relit.h5 -o a.html && vbake render relit.h5 -o plain.png --size 200x150 &&
      vbake render relit.h5 -o edges.png --size 200x150 --edges)");
  CHECK(load_asset(sandbox / "a.glb").scene.triangles == result.triangles);
  const auto count_orange = [&](const char* name) {
    const Picture picture = decode_picture(read_file(sandbox / name));
    size_t count = 0;
    for (size_t i = 0; i < picture.bytes.size(); i += 4)
      count += picture.bytes[i] > picture.bytes[i + 2] + 40 ? 1U : 0U;
    return count;
  };
  CHECK(count_orange("edges.png") > count_orange("plain.png") + 300);

  Result damaged = result;
  ++damaged.new_vertices.at(GENERATE(0U, 39U)).source_triangle;
  write_result(sandbox / "damaged.h5", damaged.content());
  sandbox.check_refused("vbake export damaged.h5 -o a.glb", {"damaged.h5", "new vert"});
}

}  // namespace vbake::test
