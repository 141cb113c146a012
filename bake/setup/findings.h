// What the passes find out about parts, and must tell the user.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace vbake {

enum class Cause : uint32_t {
  kTurned,
  kDecal,
  kShutsInLight,
  kShutsOutSky,
  kPastLayerLimit,
  kBlindEye,
  kDark,
  kBelowGround,
  kDarkFromBehind,
  kBothSidesOpen,
  kCoarse
};

struct PartFinding {
  Cause cause{};
  uint32_t part = 0;  // for kBlindEye, the eye
};

template <class Parts>
void add_findings(std::vector<PartFinding>& findings, Cause cause, const Parts& parts) {
  for (const uint32_t part : parts) findings.push_back({cause, part});
}

// One note for each cause. A part that has no path is called a blocker.
std::vector<std::string> describe_findings(std::span<const PartFinding> findings,
                                           std::span<const std::string> part_paths);

}  // namespace vbake
