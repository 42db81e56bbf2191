#include "apps/lib/client/users.hpp"
#include "apps/lib/control/arena.hpp"
#include "apps/lib/control/call.hpp"

using namespace ringtail;
using namespace ringtail::ctl;

namespace {

template <class Change>
int change_tracker(const Handle* handle, int kind, const char* value) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(known, read_enum<TrackerKind>(kind, "kind of tracker"));
    Tracker change{known, value == nullptr};
    if (value != nullptr) {
      RINGTAIL_LET(resolved, resolve_tracked(known, value));
      change.values.push_back(resolved);
    }
    return tell(client, Change{handle->session, handle->domain, {change}});
  });
}

const ringtail_ctl_tracker* c_tracker(Arena& arena, const Tracker& tracker) {
  return arena.keep<ringtail_ctl_tracker>({.values = arena.copy(tracker.values),
                                           .kind = static_cast<int>(tracker.kind),
                                           .all = tracker.all ? 1 : 0});
}

}  // namespace

int ringtail_ctl_track(const Handle* handle, ringtail_ctl_tracker_kind kind, const char* value) {
  return change_tracker<request::Track>(handle, kind, value);
}

int ringtail_ctl_untrack(const Handle* handle, ringtail_ctl_tracker_kind kind, const char* value) {
  return change_tracker<request::Untrack>(handle, kind, value);
}

int ringtail_ctl_list_trackers(const Handle* handle, const ringtail_ctl_tracker* const** trackers) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(status, status_for_list(client, *handle, trackers));
    Arena arena;
    return arena.hand_over(
        arena.each(handle->domain == Domain::kernel ? status.config.kernel_trackers
                                                    : status.config.trackers,
                   c_tracker),
        trackers);
  });
}
