#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "protocol/rules/nearest.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/edits.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail {
namespace {

std::string tracked_thing(TrackerKind kind) {
  constexpr std::array things{"vpid", "vuid", "vgid", "executable", "process tree"};
  return things.at(static_cast<std::size_t>(kind));
}

/// The one spelling in which a value is stored and compared.
Result<std::string> tracker_value(TrackerKind kind, const std::string& untrusted) {
  const std::string given = tracked_thing(kind) + " " + quote_start(untrusted);
  if (kind == TrackerKind::executable) {
    RINGTAIL_TRY(validate_pattern(untrusted, "executable"));
    if (untrusted.find('/') != std::string::npos && untrusted.find_first_of("/*") != 0) {
      return fail(ErrorCode::invalid_argument,
                  given + " is neither a file name nor an absolute path");
    }
    return untrusted;
  }
  const bool is_pid = kind == TrackerKind::vpid || kind == TrackerKind::descendants;
  const std::uint32_t least = is_pid ? 1 : 0;
  const std::uint32_t most =
      is_pid ? std::numeric_limits<std::int32_t>::max() : std::numeric_limits<std::uint32_t>::max();
  std::uint32_t id = 0;
  const char* end = untrusted.data() + untrusted.size();
  const auto parsed = std::from_chars(untrusted.data(), end, id);
  if (parsed.ec != std::errc() || parsed.ptr != end || id < least || id > most) {
    return fail(
        ErrorCode::invalid_argument,
        given + " is not a number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return std::to_string(id);
}

Result<> track_value(Tracker& tracker, const std::string& value) {
  if (std::ranges::count(tracker.values, value) != 0) {
    return fail(ErrorCode::already_tracked,
                tracked_thing(tracker.kind) + " " + quote(value) + " is already tracked");
  }
  tracker.all = false;
  tracker.values.push_back(value);
  return check_count(tracker.values.size(), kMaxTrackerValues, "a tracker", "values");
}

Result<> untrack_value(Tracker& tracker, const std::string& value) {
  const std::string thing = tracked_thing(tracker.kind);
  if (tracker.all) {
    return fail(ErrorCode::not_tracked, "cannot untrack " + thing + " " + quote(value) +
                                            " while every " + thing +
                                            " is tracked; track the ones to keep instead");
  }
  if (std::erase(tracker.values, value) == 0) {
    const bool named = tracker.kind == TrackerKind::executable;
    return fail(ErrorCode::not_tracked, thing + " " + quote(value) + " is not tracked" +
                                            (named ? nearest_hint(value, tracker.values) : ""));
  }
  return {};
}

enum class TrackerEdit : std::uint8_t { track, untrack };

Result<> edit_tracker(Tracker& tracker, const Tracker& change, TrackerEdit edit) {
  if (change.all != change.values.empty()) {
    return fail(ErrorCode::invalid_argument,
                "a change to the " + tracked_thing(change.kind) +
                    " tracker is for all values or for a list of them, and not for both");
  }
  if (change.all) {
    tracker = {change.kind, edit == TrackerEdit::track};
  }
  for (const std::string& given : change.values) {
    RINGTAIL_LET(value, tracker_value(change.kind, given));
    RINGTAIL_TRY(edit == TrackerEdit::track ? track_value(tracker, value)
                                            : untrack_value(tracker, value));
  }
  return {};
}

Result<Done> edit_trackers(SessionConfig& config, Domain domain,
                           const std::vector<Tracker>& changes, TrackerEdit edit) {
  if (changes.empty()) {
    return fail(ErrorCode::invalid_argument, "no tracker is named");
  }
  RINGTAIL_TRY(check_count(changes.size(), kMaxTrackerValues, "a request", "tracker changes"));
  const bool of_kernel = domain == Domain::kernel;
  std::vector<Tracker>& trackers = of_kernel ? config.kernel_trackers : config.trackers;
  for (const Tracker& change : changes) {
    const auto tracker = std::ranges::find(trackers, change.kind, &Tracker::kind);
    if (tracker == trackers.end()) {
      return fail(ErrorCode::unsupported,
                  of_kernel ? "the kernel domain tracks only pids and their descendants"
                            : "the session has no such tracker");
    }
    RINGTAIL_TRY(edit_tracker(*tracker, change, edit));
  }
  RINGTAIL_TRY(check_config_size(config));
  Done done;
  for (const Tracker& tracker : trackers) {
    if (!tracker.all && tracker.values.empty()) {
      done.warnings.push_back("no " + tracked_thing(tracker.kind) +
                              " is tracked, so the session records no " +
                              (of_kernel ? "kernel event" : "program"));
    }
  }
  return done;
}

}  // namespace

Result<Done> apply(SessionConfig& config, const request::Track& track) {
  return edit_trackers(config, track.domain, track.changes, TrackerEdit::track);
}

Result<Done> apply(SessionConfig& config, const request::Untrack& untrack) {
  return edit_trackers(config, untrack.domain, untrack.changes, TrackerEdit::untrack);
}

}  // namespace ringtail
