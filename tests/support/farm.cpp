#include "tests/support/farm.h"

#include "io/demo/car.h"

namespace vbake::test {

Farm::Farm() {
  write("car.glb", encode_glb(generate_car(3000)));
  must(kBake + "-o undisturbed.h5");
  undisturbed_ = read_result(*this / "undisturbed.h5").data;
}

Json Farm::bake(const std::string& flags) const { return json(kBake + "--json " + flags); }

void Farm::check_undisturbed(const Path& result) const {
  CAPTURE(result.string());
  CHECK(same_bits(undisturbed_, read_result(*this / result).data));
}

void Farm::write_worker(const std::string& before) const {
  write("worker", "#!/bin/sh\ncd \"${0%/*}\"\nonce() { mkdir \"once-$1\" 2>/dev/null; }\n" +
                      before + "\nexec vbake \"$@\"\n");
  must("chmod +x worker");
}

}  // namespace vbake::test
