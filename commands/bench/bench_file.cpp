#include "commands/bench/bench_file.h"

#include <fmt/format.h>

#include "bake/passes/devices.h"
#include "cluster/counters_json.h"
#include "io/json_text.h"

namespace vbake {
namespace {

constexpr int kBenchFormatVersion = 1;

nlohmann::ordered_json tabulate(const Bench& bench, const Measurement& m) {
  nlohmann::ordered_json row = {{"kernel", m.what.kernel},
                                {"triangles", m.what.triangles},
                                {"samples", m.what.samples},
                                {"device", m.what.device},
                                {"shards", m.what.shards},
                                {"threads", m.what.threads},
                                {"median", m.median()},
                                {"spread", m.spread()},
                                {"work", m.work},
                                {"unit", m.unit()},
                                {"per_second", m.rate()},
                                {"speed_up", bench.speed_up(m)},
                                {"efficiency", bench.efficiency(m)},
                                {"peak_bytes", m.peak_bytes}};
  to_json(row, m.counters);
  return row;
}

// The kernel and device names are validated, so neither can become a formula in a CSV.
Measurement read_measurement(const nlohmann::json& row) {
  const auto count = [&](const char* key) { return read_count<uint32_t>(row.at(key)); };
  Measurement m{{row.at("kernel"), count("triangles"), count("samples"), row.at("device"),
                 count("shards"), count("threads")},
                row.at("seconds").get<std::vector<double>>(),
                row.at("work"),
                read_count<uint64_t>(row.at("peak_bytes"))};
  if (row.contains("waves")) from_json(row, m.counters);
  if (std::ranges::count(kBenchKernels, m.what.kernel) == 0)
    reject("there is no kernel \"{}\"", m.what.kernel);
  if (!m.what.device.empty()) validate_device_name(m.what.device);
  if (m.seconds.empty() || std::ranges::min(m.seconds) <= 0 || m.what.threads == 0)
    reject("a case has no time or no thread");
  return m;
}

}  // namespace

std::string bench_as_json(const Bench& bench) {
  nlohmann::ordered_json json = {{"vbake_bench", kBenchFormatVersion},
                                 {"created", bench.created},
                                 {"vbake", bench.vbake},
                                 {"host", bench.host},
                                 {"isa", bench.isa},
                                 {"asset", bench.asset}};
  for (const Measurement& measurement : bench.measurements) {
    json["cases"].push_back(tabulate(bench, measurement));
    json["cases"].back()["seconds"] = measurement.seconds;
  }
  return to_text(json, 1) + '\n';
}

std::string bench_as_csv(const Bench& bench) {
  std::string text;
  for (const Measurement& measurement : bench.measurements) {
    const nlohmann::ordered_json row = tabulate(bench, measurement);
    std::vector<std::string> keys;
    std::vector<std::string> cells;
    for (const auto& [key, cell] : row.items()) {
      keys.push_back(key);
      cells.push_back(cell.is_string() ? cell.get<std::string>() : cell.dump());
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(keys, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

Bench parse_bench(std::string_view text) {
  const auto json = parse_shallow<nlohmann::json>(text);
  if (!json.contains("vbake_bench")) reject("not a file of vbake bench");
  if (json["vbake_bench"] != kBenchFormatVersion)
    reject("its format version is {}, newer than the {} that this vbake reads",
           to_text(json["vbake_bench"]), kBenchFormatVersion);
  return with_error_context("damaged", [&] {
    Bench bench;
    for (auto [key, member] : {std::pair("created", &bench.created),
                               {"vbake", &bench.vbake},
                               {"host", &bench.host},
                               {"isa", &bench.isa},
                               {"asset", &bench.asset}})
      json.at(key).get_to(*member);
    for (const nlohmann::json& row : json.at("cases"))
      bench.measurements.push_back(read_measurement(row));
    if (bench.measurements.empty()) reject("it has no case");
    return bench;
  });
}

std::string describe_case(const BenchCase& what) {
  std::vector<std::string> words;
  const auto add = [&](uint32_t count, const char* noun) {
    if (count > 0) words.push_back(fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"));
  };
  add(what.triangles, "triangle");
  add(what.samples, "sample");
  if (!what.device.empty()) words.push_back(what.device);
  add(what.shards, "shard");
  add(what.threads, "thread");
  return fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace vbake
