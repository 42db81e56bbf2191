#include "protocol/session/trackers.hpp"

#include <algorithm>

#include "protocol/rules/pattern.hpp"

namespace ringtail {
namespace {

bool tracker_admits(const Tracker& tracker, const ProgramIdentity& program) {
  const auto holds = [&](std::int64_t id) {
    return std::ranges::find(tracker.values, std::to_string(id)) != tracker.values.end();
  };
  const auto names_executable = [&](const std::string& pattern) {
    const std::string_view path = program.executable;
    const bool whole = pattern.find('/') != std::string::npos;
    return glob_match(pattern, whole ? path : path.substr(path.rfind('/') + 1));
  };
  switch (tracker.kind) {
    case TrackerKind::vpid:
      return holds(program.vpid);
    case TrackerKind::vuid:
      return holds(program.vuid);
    case TrackerKind::vgid:
      return holds(program.vgid);
    case TrackerKind::executable:
      return std::ranges::any_of(tracker.values, names_executable);
    case TrackerKind::descendants:
      return holds(program.pid) || std::ranges::any_of(program.ancestors, holds);
  }
  return false;
}

}  // namespace

bool admits(const std::vector<Tracker>& trackers, const ProgramIdentity& program) {
  return std::ranges::all_of(trackers, [&](const Tracker& tracker) {
    return tracker.all || tracker_admits(tracker, program);
  });
}

}  // namespace ringtail
