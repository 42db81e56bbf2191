#pragma once

// Contexts: facts about the recording thread that a channel adds to events or a filter reads.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/ctf/schema.hpp"

namespace ringtail {

enum class ContextKind : std::uint8_t {
  vpid,
  vtid,
  pthread_id,
  procname,
  ip,
  cpu_id,
  vuid,
  veuid,
  vsuid,
  vgid,
  vegid,
  vsgid,
  cgroup_ns,
  ipc_ns,
  mnt_ns,
  net_ns,
  pid_ns,
  time_ns,
  user_ns,
  uts_ns,
  perf_counter,
  application,
  /// Only the kernel domain has these.
  pid,
  tid,
  ppid,
  vppid,
  prio,
  nice,
  cpu_counter,
  /// Only programs have this.
  callstack_user,
};
RINGTAIL_WIRE_ENUM(ContextKind, callstack_user)

inline constexpr const char* kStackContext = "callstack-user";

/// `procname` is a text array of this many bytes.
inline constexpr std::uint32_t kProcnameLength = 16;

struct Context {
  ContextKind kind = ContextKind::vpid;
  /// As users write it: "vtid", "perf:thread:page-faults", "$app.provider:name".
  std::string name;
  /// A perf counter's `perf_event_attr` type and config.
  std::uint32_t perf_type = 0;
  std::uint64_t perf_config = 0;
  RINGTAIL_WIRE(kind, name, perf_type, perf_config)
  bool operator==(const Context&) const = default;
};

/// The type of an application context's value, which is the first byte of it in a record.
enum class ValueTag : std::uint8_t { none, signed_integer, unsigned_integer, floating, string };

Result<Context> parse_context(std::string_view name);

/// Every name that `parse_context` takes, apart from raw counters and application contexts.
std::vector<std::string> context_names();

/// Whether a trace declares the context in an event's payload: a stack after the event's own
/// fields, and the others before. babeltrace2 2.0 aborts on a variant or a sequence among the
/// contexts.
bool is_in_payload(ContextKind kind);

/// The field that `context` adds to a record. An application context has only the name: its type
/// is chosen anew for each record.
FieldSchema context_field(const Context& context);

}  // namespace ringtail
