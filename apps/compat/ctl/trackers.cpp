#include "apps/compat/ctl/call.hpp"
#include "apps/lib/client/users.hpp"

using namespace ringtail;
using namespace ringtail::compat;

struct lttng_process_attr_values {
  lttng_process_attr_value_type type;
  std::vector<std::uint32_t> ids;
};

struct lttng_process_attr_tracker_handle {
  std::string session;
  TrackerKind kind;
  lttng_process_attr_values values;
  Domain domain = Domain::user;
};

namespace {

using TrackerHandle = lttng_process_attr_tracker_handle;
using TrackerStatus = lttng_process_attr_tracker_handle_status;

Result<Tracker> fetch_tracker(Client& client, const std::string& session, Domain domain,
                              TrackerKind kind) {
  RINGTAIL_LET(status, client.ask(request::GetStatus{session}));
  return (domain == Domain::kernel ? status.config.kernel_trackers : status.config.trackers)
      .at(static_cast<std::size_t>(kind));
}

/// As `lttng_call`; `body` returns a TrackerStatus.
TrackerStatus tracker_call(std::initializer_list<const void*> needed,
                           const std::function<Result<TrackerStatus>(Client&)>& body) {
  TrackerStatus status{};
  switch (-lttng_call(needed, [&](Client& client) {
    return body(client).map([&](TrackerStatus given) {
      status = given;
      return 0;
    });
  })) {
    case 0:
      return status;
    case LTTNG_ERR_INVALID:
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_INVALID;
    case LTTNG_ERR_SESS_NOT_FOUND:
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_SESSION_DOES_NOT_EXIST;
    case LTTNG_ERR_NO_SESSIOND:
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_COMMUNICATION_ERROR;
    case LTTNG_ERR_PROCESS_ATTR_EXISTS:
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_EXISTS;
    case LTTNG_ERR_PROCESS_ATTR_MISSING:
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_MISSING;
    default:
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_ERROR;
  }
}

template <class Change>
Result<TrackerStatus> change(Client& client, const TrackerHandle& handle, Tracker tracker) {
  RINGTAIL_TRY(client.ask(Change{handle.session, handle.domain, {std::move(tracker)}}));
  return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_OK;
}

std::string value_text(const char* name) { return or_empty(name); }
std::string value_text(std::int64_t id) { return std::to_string(id); }

template <class Change, class Value>
TrackerStatus edit_set(const TrackerHandle* handle, bool of_kernel, TrackerKind kind, Value value) {
  return tracker_call({handle}, [&](Client& client) -> Result<TrackerStatus> {
    if (handle->kind != kind || (handle->domain == Domain::kernel) != of_kernel) {
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_INVALID;
    }
    RINGTAIL_LET(now, fetch_tracker(client, handle->session, handle->domain, kind));
    if (now.all) {
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_INVALID_TRACKING_POLICY;
    }
    const auto id = resolve_tracked(kind, value_text(value));
    if (!id) {
      return kind == TrackerKind::vuid   ? LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_USER_NOT_FOUND
             : kind == TrackerKind::vgid ? LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_GROUP_NOT_FOUND
                                         : LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_INVALID;
    }
    return change<Change>(client, *handle, {kind, false, {*id}});
  });
}

template <class Change>
int change_pid(const lttng_handle* handle, int pid) {
  return handle_call(handle, {}, [&](Client& client, const std::string& session, Domain domain) {
    Tracker tracker{TrackerKind::vpid, pid == -1};
    if (pid != -1) {
      tracker.values.push_back(std::to_string(pid));
    }
    return send(client, Change{session, domain, {tracker}});
  });
}

/// Names are never stored, so asking for one passes a null `into` of the right type.
template <class Id>
lttng_process_attr_values_status value_at(const lttng_process_attr_values* values, unsigned index,
                                          lttng_process_attr_value_type type, Id* into) {
  if (values == nullptr || index >= values->ids.size()) {
    return LTTNG_PROCESS_ATTR_VALUES_STATUS_INVALID;
  }
  if (values->type != type) {
    return LTTNG_PROCESS_ATTR_VALUES_STATUS_INVALID_TYPE;
  }
  if (into == nullptr) {
    return LTTNG_PROCESS_ATTR_VALUES_STATUS_INVALID;
  }
  *into = static_cast<Id>(values->ids[index]);
  return LTTNG_PROCESS_ATTR_VALUES_STATUS_OK;
}

}  // namespace

int lttng_track_pid(lttng_handle* handle, int pid) {
  return change_pid<request::Track>(handle, pid);
}

int lttng_untrack_pid(lttng_handle* handle, int pid) {
  return change_pid<request::Untrack>(handle, pid);
}

int lttng_list_tracker_pids(lttng_handle* handle, int* restricted, int32_t** pids, size_t* count) {
  return handle_call(handle, {restricted, pids, count},
                     [&](Client& client, const std::string& session, Domain domain) -> Result<int> {
                       RINGTAIL_LET(tracker,
                                    fetch_tracker(client, session, domain, TrackerKind::vpid));
                       MallocList<std::int32_t> result;
                       for (const std::string& value : tracker.values) {
                         result.add(std::stoi(value));
                       }
                       *restricted = tracker.all ? 0 : 1;
                       *count = tracker.values.size();
                       *pids = nullptr;
                       return tracker.values.empty() ? 0 : std::min(result.hand_over(pids), 0);
                     });
}

lttng_error_code lttng_session_get_tracker_handle(const char* session, lttng_domain_type domain,
                                                  lttng_process_attr attribute,
                                                  TrackerHandle** tracker) {
  const lttng_handle of_domain{.domain = {domain}};
  return as_error_code(handle_call(
      &of_domain, {session, tracker},
      [&](Client& client, const std::string&, Domain known) -> Result<int> {
        TrackerHandle made{session, TrackerKind::vpid, {LTTNG_PROCESS_ATTR_VALUE_TYPE_PID}};
        if (known == Domain::kernel) {
          if (attribute != LTTNG_PROCESS_ATTR_PROCESS_ID) {
            return -LTTNG_ERR_NOT_SUPPORTED;
          }
          made.domain = known;
        } else if (attribute == LTTNG_PROCESS_ATTR_VIRTUAL_USER_ID) {
          made = {session, TrackerKind::vuid, {LTTNG_PROCESS_ATTR_VALUE_TYPE_UID}};
        } else if (attribute == LTTNG_PROCESS_ATTR_VIRTUAL_GROUP_ID) {
          made = {session, TrackerKind::vgid, {LTTNG_PROCESS_ATTR_VALUE_TYPE_GID}};
        } else if (attribute != LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID) {
          return -LTTNG_ERR_INVALID;
        }
        RINGTAIL_TRY(fetch_tracker(client, session, made.domain, made.kind));
        *tracker = new TrackerHandle(std::move(made));
        return 0;
      }));
}

void lttng_process_attr_tracker_handle_destroy(TrackerHandle* tracker) { delete tracker; }

TrackerStatus lttng_process_attr_tracker_handle_get_tracking_policy(const TrackerHandle* tracker,
                                                                    lttng_tracking_policy* policy) {
  return tracker_call({tracker, policy}, [&](Client& client) -> Result<TrackerStatus> {
    RINGTAIL_LET(now, fetch_tracker(client, tracker->session, tracker->domain, tracker->kind));
    *policy = now.all              ? LTTNG_TRACKING_POLICY_INCLUDE_ALL
              : now.values.empty() ? LTTNG_TRACKING_POLICY_EXCLUDE_ALL
                                   : LTTNG_TRACKING_POLICY_INCLUDE_SET;
    return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_OK;
  });
}

TrackerStatus lttng_process_attr_tracker_handle_set_tracking_policy(const TrackerHandle* tracker,
                                                                    lttng_tracking_policy policy) {
  return tracker_call({tracker}, [&](Client& client) -> Result<TrackerStatus> {
    if (policy == LTTNG_TRACKING_POLICY_INCLUDE_ALL) {
      return change<request::Track>(client, *tracker, {tracker->kind});
    }
    RINGTAIL_LET(now, fetch_tracker(client, tracker->session, tracker->domain, tracker->kind));
    if (policy == LTTNG_TRACKING_POLICY_INCLUDE_SET && !now.all) {
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_OK;
    }
    return change<request::Untrack>(client, *tracker, {tracker->kind});
  });
}

TrackerStatus lttng_process_attr_tracker_handle_get_inclusion_set(
    TrackerHandle* tracker, const lttng_process_attr_values** values) {
  return tracker_call({tracker, values}, [&](Client& client) -> Result<TrackerStatus> {
    RINGTAIL_LET(now, fetch_tracker(client, tracker->session, tracker->domain, tracker->kind));
    if (now.all) {
      return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_INVALID_TRACKING_POLICY;
    }
    tracker->values.ids.clear();
    for (const std::string& value : now.values) {
      tracker->values.ids.push_back(static_cast<std::uint32_t>(std::stoul(value)));
    }
    *values = &tracker->values;
    return LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_OK;
  });
}

// The forms without "virtual" are the kernel's.
#define RINGTAIL_DEFINE_EDIT(attribute, edit, Change, kind, Value)              \
  TrackerStatus lttng_process_attr_virtual_##attribute##_tracker_handle_##edit( \
      const TrackerHandle* tracker, Value value) {                              \
    return edit_set<request::Change>(tracker, false, TrackerKind::kind, value); \
  }                                                                             \
  TrackerStatus lttng_process_attr_##attribute##_tracker_handle_##edit(         \
      const TrackerHandle* tracker, Value value) {                              \
    return edit_set<request::Change>(tracker, true, TrackerKind::kind, value);  \
  }
#define RINGTAIL_DEFINE_EDITS(attribute, what, kind, Value)       \
  RINGTAIL_DEFINE_EDIT(attribute, add_##what, Track, kind, Value) \
  RINGTAIL_DEFINE_EDIT(attribute, remove_##what, Untrack, kind, Value)

RINGTAIL_DEFINE_EDITS(process_id, pid, vpid, pid_t)
RINGTAIL_DEFINE_EDITS(user_id, uid, vuid, uid_t)
RINGTAIL_DEFINE_EDITS(user_id, user_name, vuid, const char*)
RINGTAIL_DEFINE_EDITS(group_id, gid, vgid, gid_t)
RINGTAIL_DEFINE_EDITS(group_id, group_name, vgid, const char*)

lttng_process_attr_values_status lttng_process_attr_values_get_count(
    const lttng_process_attr_values* values, unsigned* count) {
  if (values == nullptr || count == nullptr) {
    return LTTNG_PROCESS_ATTR_VALUES_STATUS_INVALID;
  }
  *count = static_cast<unsigned>(values->ids.size());
  return LTTNG_PROCESS_ATTR_VALUES_STATUS_OK;
}

lttng_process_attr_value_type lttng_process_attr_values_get_type_at_index(
    const lttng_process_attr_values* values, unsigned index) {
  return values != nullptr && index < values->ids.size() ? values->type
                                                         : LTTNG_PROCESS_ATTR_VALUE_TYPE_INVALID;
}

lttng_process_attr_values_status lttng_process_attr_values_get_pid_at_index(
    const lttng_process_attr_values* values, unsigned index, pid_t* pid) {
  return value_at(values, index, LTTNG_PROCESS_ATTR_VALUE_TYPE_PID, pid);
}

lttng_process_attr_values_status lttng_process_attr_values_get_uid_at_index(
    const lttng_process_attr_values* values, unsigned index, uid_t* uid) {
  return value_at(values, index, LTTNG_PROCESS_ATTR_VALUE_TYPE_UID, uid);
}

lttng_process_attr_values_status lttng_process_attr_values_get_gid_at_index(
    const lttng_process_attr_values* values, unsigned index, gid_t* gid) {
  return value_at(values, index, LTTNG_PROCESS_ATTR_VALUE_TYPE_GID, gid);
}

lttng_process_attr_values_status lttng_process_attr_values_get_user_name_at_index(
    const lttng_process_attr_values* values, unsigned index, const char** /*name*/) {
  return value_at<uid_t>(values, index, LTTNG_PROCESS_ATTR_VALUE_TYPE_USER_NAME, nullptr);
}

lttng_process_attr_values_status lttng_process_attr_values_get_group_name_at_index(
    const lttng_process_attr_values* values, unsigned index, const char** /*name*/) {
  return value_at<gid_t>(values, index, LTTNG_PROCESS_ATTR_VALUE_TYPE_GROUP_NAME, nullptr);
}
