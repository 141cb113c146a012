#include "bake/settings/poses.h"

#include "bake/settings/setting.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

Table pose_keys(Pose& pose) {
  return {
      {.name = "path", .value = text_value(pose.path, "GLOB"), .restored = true},
      {.name = "axis", .value = vector_value(pose.axis), .restored = true},
      {.name = "degrees", .value = number_value(pose.degrees, "DEGREES"), .restored = true},
      {.name = "pivot", .value = vector_value(pose.pivot), .restored = true},
      {.name = "translate", .value = vector_value(pose.translation), .restored = true},
  };
}

}  // namespace

Value poses_value(std::vector<Pose>& poses) {
  const auto check = [&poses](Text /*label*/) {
    for (const Pose& pose : poses) {
      if (pose.path.empty()) reject("a pose needs the path of a node");
      require_direction(fmt::format("the axis of the pose of \"{}\"", pose.path), pose.axis);
    }
  };
  const auto list_tables = [&poses] {
    std::vector<NestedTable> tables;
    tables.reserve(poses.size());
    for (Pose& pose : poses) tables.push_back({"a pose", pose_keys(pose)});
    return tables;
  };
  return {.syntax = Syntax::kTables,
          .check = check,
          .add_table = [&poses](Text /*origin*/) { return pose_keys(poses.emplace_back()); },
          .list_tables = list_tables};
}

}  // namespace vbake
