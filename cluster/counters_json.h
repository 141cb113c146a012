// A GPU's counters as JSON, in a task's record, a bench file and the output of --json.
#pragma once

#include <nlohmann/json.hpp>

#include "io/json_text.h"
#include "kernels/device_counters.h"

namespace vbake::kernel {

inline constexpr std::array kCountsOfDevice{
    std::pair("bytes_to_device", &DeviceCounters::bytes_to_device),
    std::pair("bytes_from_device", &DeviceCounters::bytes_from_device),
    std::pair("blocking_calls", &DeviceCounters::blocking_calls),
    std::pair("launches", &DeviceCounters::launches), std::pair("waves", &DeviceCounters::waves)};

template <class Json>
void to_json(Json& json, const DeviceCounters& counters) {
  json["host_seconds"] = counters.host_seconds;
  json["kernel_seconds"] = counters.kernel_seconds;
  for (const auto& [key, count] : kCountsOfDevice) json[key] = counters.*count;
}

inline void from_json(const nlohmann::json& json, DeviceCounters& counters) {
  counters.host_seconds = json.at("host_seconds");
  counters.kernel_seconds = json.at("kernel_seconds");
  for (const auto& [key, count] : kCountsOfDevice)
    counters.*count = read_count<uint64_t>(json.at(key));
}

}  // namespace vbake::kernel
