#include "bake/setup/findings.h"

#include <map>

#include "io/notes.h"
#include "kernels/transport/visibility.h"

namespace vbake {
namespace {

std::string words_for(Cause cause) {
  switch (cause) {
    case Cause::kTurned:
      return "double-sided pieces that are open, or seen by an eye, only at the back are baked on "
             "that side, unless "
             "--side or a rule sets another";
    case Cause::kDecal:
      return "see-through layers that hug a surface cast no shadow, unless a rule sets casts";
    case Cause::kShutsInLight:
      return "parts shut in a lamp or an emitter, whose light gets out if a rule sets casts = "
             "false for them";
    case Cause::kShutsOutSky:
      return "parts shut out the whole sky; a room needs lights of its own, and --max-distance for "
             "its ao; for a dome or a backdrop, let a rule set casts = false";
    case Cause::kPastLayerLimit:
      return fmt::format(
          "rays are stopped by the limit of {} see-through layers, unless a rule sets casts = "
          "false for some of these parts",
          VB_MAX_LAYERS);
    case Cause::kBlindEye:
      return "an eye sees no side that is baked; it may lie inside a part";
    case Cause::kDark:
      return "parts that can be seen bake nearly black; if they are behind glass, try --glass "
             "clear";
    case Cause::kBelowGround:
      return "parts lie below the ground, and so bake nearly black; lower --ground-height";
    case Cause::kDarkFromBehind:
      return "parts show mostly their back faces, and bake nearly black; if they are inside out, "
             "flip their normals, or let a rule set side to back";
    case Cause::kBothSidesOpen:
      return "double-sided pieces keep their front, though a room lies behind them; if the asset "
             "is seen from inside, say where with --eye, or let a rule set side";
    case Cause::kCoarse:
      return "parts have too few vertices for the shadows on them; --refine adds some where they "
             "are needed";
  }
  return {};
}

}  // namespace

std::vector<std::string> describe_findings(std::span<const PartFinding> findings,
                                           std::span<const std::string> part_paths) {
  std::map<Cause, std::vector<std::string>> names;
  for (const auto [cause, part] : findings) {
    if (cause == Cause::kBlindEye) {
      names[cause].push_back(fmt::format("--eye number {}", part + 1));
    } else {
      names[cause].push_back(part < part_paths.size() ? part_paths[part] : "a part of a blocker");
    }
  }
  std::vector<std::string> notes;
  for (const auto& [cause, own] : names) add_note(notes, words_for(cause), own);
  return notes;
}

}  // namespace vbake
