#include "bake/result/relight.h"

#include "bake/settings/outputs.h"
#include "io/gltf/gltf.h"
#include "tests/support/baked.h"
#include "tests/support/catch.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

class StillLifeSandbox : public Sandbox {
 public:
  StillLifeSandbox() { write("in.glb", encode_glb(make_still_life())); }

  VertexData made_by(const std::string& line) const {
    must("vbake " + line + " -o out.h5");
    return read_result(*this / "out.h5").data;
  }

  Picture render(const std::string& flags) const {
    must("vbake render a.h5 -o out.png " + flags);
    return decode_picture(read_file(*this / "out.png"));
  }
};

glm::ivec3 middle_of(const Picture& picture) {
  const uint8_t* pixel =
      &picture
           .bytes[4 * static_cast<size_t>(picture.height / 2 * picture.width + picture.width / 2)];
  return {pixel[0], pixel[1], pixel[2]};
}

}  // namespace

TEST_CASE_METHOD(StillLifeSandbox,
                 "a relit sky within the bands matches a fresh bake and keeps the sun") {
  must("vbake bake in.glb -o a.h5 --samples 1024 --sun 1,2,3 --sun-color 0.5 --sky 9");
  Settings settings = with_sky({}, make_sky(128, [](dvec3 d) {
                                 return dvec3(1 + 0.8 * d.x, 1 + 0.9 * d.y * d.z, 0.2 + d.z * d.z);
                               }));
  settings.sky_rotation = 40;
  settings.samples = 1024;
  settings.sun = dvec3{1, 2, 3};
  settings.sun_color = dvec3(0.5);
  const std::vector<float> fresh =
      Baked(make_still_life(), settings).data().at("illumination").values;
  Result result = read_result(*this / "a.h5");
  relight(result, {settings});
  CHECK(rmse(result.data.at("illumination").values, fresh) <
        0.02 * rmse(fresh, std::vector<float>(fresh.size())));
}

TEST_CASE_METHOD(StillLifeSandbox, "relight writes a result like any other") {
  must("vbake bake in.glb -o a.h5 --sun 1,2,3 --outputs transfer_sh,illumination,illumination_sh");
  const VertexData relit = made_by("relight a.h5 --sky 0.5,1,2 -o out.glb -o out.png");
  CHECK(!relit.contains("illumination_sh"));
  check_valid_gltf("out.glb");
  must(
      "vbake bake in.glb -o b.h5 --sun 1,2,3 --sky 0.5,1,2 --seed 1 --outputs "
      "transfer_sh,illumination && vbake diff b.h5 out.h5");
  CHECK(made_by("relight a.h5 --sky 0").at("illumination").values ==
        relit.at("illumination_lights").values);
  CHECK(std::ranges::max(made_by("relight a.h5 --sky 0 --no-lights").at("illumination").values) ==
        0);
  must("vbake bake in.glb -o a.h5 --outputs ao --samples 1");
  check_refused("vbake relight a.h5 --sky 1 -o b.h5", {"transfer_sh"});
  check_refused("vbake relight a.h5 -o b.h5", {"--sky"});
}

TEST_CASE_METHOD(StillLifeSandbox, "a window takes the ring out of a sharp sky") {
  Scene scene;
  add_probe(scene, dvec3(0), -kY);
  write("in.glb", encode_glb(scene));
  must("vbake bake in.glb -o a.h5");
  const Settings zenith =
      with_sky({}, make_sky(256, [](dvec3 d) { return dvec3(d.y > 0.99 ? 50 : 0); }));
  const auto from_behind = [&](double window) {
    Result result = read_result(*this / "a.h5");
    relight(result, {zenith, window});
    return result.data.at("illumination").values[0];
  };
  // Cut to three SH bands, a clamped cosine rings to 1/16 directly behind the surface.
  CHECK(from_behind(0) == near(1.0 / 16, 0.012));
  CHECK(from_behind(1) == 0);
}

TEST_CASE("the bounces alone add up to the illumination") {
  Scene scene;
  add_sphere(scene, dvec3(0.5), Facing::kIn, 12, 0.2);
  Settings settings = with_samples(256);
  settings.fit = GENERATE(Fit::kArea, Fit::kSurface);
  settings.outputs = {"illumination", "illumination_bounces"};
  const Baked baked(scene, settings);
  double sum = 0;
  for (uint32_t bounce = 0; bounce <= 3; ++bounce) {
    // Inside a sphere, every point sees each piece, the opening too, by its share of the area.
    CHECK(baked.mean(name_of_bounce(bounce), 0) ==
          near(0.2 * std::pow(0.5 * 0.8, bounce), 0.01 * std::pow(0.5, bounce)));
    sum += baked.mean(name_of_bounce(bounce), 0);
  }
  CHECK(sum == near(baked.mean("illumination", 0), 1e-4));
}

TEST_CASE_METHOD(StillLifeSandbox, "render shows each output's value") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, {0.8, 0.2, 0.2});
  scene.cameras.resize(1);
  scene.cameras[0] = {"Above", kY * 9.0, -kY, kZ + kX * 0.3, 45, {}, {}, {}, {}};
  write("in.glb", encode_glb(scene));
  must(
      "vbake bake in.glb -o a.h5 --outputs "
      "ao,bent_normal,occlusion_sh,illumination,illumination_bounces,visibility");
  const auto color = [&](const std::string& flags) {
    return middle_of(render("--size 64x40 --exposure 0.5 " + flags));
  };
  // In sRGB, 0.5 is 188, 0.4 is 170 and 0.1 is 89.
  CHECK(color("") == glm::ivec3(170, 89, 89));
  CHECK(color("--show illumination --view top") == glm::ivec3(188));
  CHECK(color("--bounce 0 --with-albedo --view Above") == glm::ivec3(170, 89, 89));
  CHECK(color("--bounce 1 --position 1,2,1 --target 0,0,0") == glm::ivec3(0));
  CHECK(color("--show ao") == glm::ivec3(255));
  CHECK(color("--show visibility") == glm::ivec3(255));
  CHECK(glm::distance(dvec3(color("--show bent_normal")), dvec3(127.5, 255, 127.5)) < 1);
  CHECK(color("--show occlusion_sh:1") == glm::ivec3(255));

  const Bytes slanted = render("--size 200x200 --show ao --view Above").bytes;
  // Five levels: a pixel has from 0 to 4 of its subpixels covered.
  CHECK(std::set(slanted.begin(), slanted.end()).size() == 5);
  CHECK(
      render("--sheet --size 100x50 --show ao,shaded --view top --view left --view Above").height ==
      150);
  check_refused("vbake render a.h5 -o out.png --show transfer_sh:0",
                {"transfer_sh", "occlusion_sh:0 to 8"});
  check_refused("vbake render a.h5 -o out.png --view Below", {"Below", "Above"});
  check_refused("vbake render a.h5 -o out.png --size 9000x10", {"--size"});
}

TEST_CASE_METHOD(StillLifeSandbox, "of two faces that lie back to back a picture shows the front") {
  Scene scene;
  const bool is_inner_first = GENERATE(false, true);
  for (const bool is_inner : {is_inner_first, !is_inner_first})
    add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), is_inner ? Facing::kIn : Facing::kOut);
  write("in.glb", encode_glb(scene));
  must("vbake bake in.glb -o a.h5");
  CHECK(std::ranges::min(render("--size 64x64 --show ao").bytes) > 128);
}

}  // namespace vbake::test
