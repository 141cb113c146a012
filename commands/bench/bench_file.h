// A bench as JSON, CSV and SVG. docs/benchmarks.md is the specification.
#pragma once

#include "commands/bench/bench.h"

namespace vbake {

std::string bench_as_json(const Bench& bench);
std::string bench_as_csv(const Bench& bench);

// Each kernel's rate in the last bench and, if there are several, each case's trend over them all.
std::string plot_benches(const std::vector<Bench>& benches);

// Throws BadInput.
Bench parse_bench(std::string_view json);

// Its members other than the kernel, such as "200000 triangles, 2 threads".
std::string describe_case(const BenchCase& what);

}  // namespace vbake
