#include "commands/demo.h"

#include "io/bad_input.h"
#include "io/demo/car.h"
#include "io/demo/city.h"
#include "io/gltf/gltf.h"

namespace vbake {

Scene write_demo(const DemoRequest& request) {
  if (extension_of(request.output) != ".glb")
    reject("name a .glb to write, as in: vbake demo -o car.glb");
  require_writable(request.output);
  Scene scene =
      request.buildings ? generate_city(*request.buildings) : generate_car(request.triangles);
  save_file(request.output, as_text(encode_glb(scene)));
  return scene;
}

}  // namespace vbake
