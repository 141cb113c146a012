// A bench as JSON, CSV and SVG. docs/benchmarks.md is the specification.
#pragma once

#include "commands/bench/bench.h"

namespace vbake {

std::string bench_as_json(const Bench& bench);
std::string bench_as_csv(const Bench& bench);

// An SVG of each kernel's rate in the last bench and, if there are several benches, each case's
// trend over them.
std::string plot_benches(const std::vector<Bench>& benches);

// Throws BadInput.
Bench parse_bench(std::string_view json);

// A case's parameters without its kernel, such as "200000 triangles, 2 threads".
std::string describe_case(const BenchCase& what);

}  // namespace vbake
