#pragma once

// Which process recorded an event, of all that have had its process id.

#include <map>
#include <string>
#include <string_view>

#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

/// A process or thread id that the trace does not give.
inline constexpr std::int64_t kUnknownId = -1;

/// The contexts that identify a thread. Each may be null.
struct IdentityFields {
  explicit IdentityFields(const reader::EventClass& type);

  const reader::Field* pid = nullptr;
  const reader::Field* tid = nullptr;
  const reader::Field* name = nullptr;
  /// Only the kernel's events have the id that the process has outside its container.
  const reader::Field* host_pid = nullptr;
  /// Whether the first three are all there is, in the usual form: two 32-bit ids and 16 bytes,
  /// side by side.
  bool is_usual = false;
  const reader::Field* first = nullptr;
};

/// The same for all events of a process, from its start or `exec` to its end or next `exec`.
struct ProcessKey {
  std::string_view host;
  std::int64_t pid = kUnknownId;
  /// As in ProcessRemark. The space counts only if there is no instance.
  std::uint64_t instance = 0;
  std::uint32_t space = 0;
  auto operator<=>(const ProcessKey&) const = default;
};

struct Identity {
  ProcessKey key;
  /// Of its thread ids.
  std::uint32_t space = 0;
  /// When an event with the same contexts has this identity.
  reader::TimeRange holds;
  /// For the kernel's events, which show an `exec` before the new program has registered: its name.
  std::string_view next_name;
  /// Whether an event with the same `pid` and `tid` but other contexts may be another process's.
  bool is_ambiguous = false;
};

/// Of a program's event; the kernel's need `Identities`.
Identity identity_in_own_trace(const reader::Event& event, const IdentityFields& fields);

/// An instance as exports show it.
std::string instance_text(std::uint64_t instance);

class Identities {
 public:
  explicit Identities(const reader::TraceSet& traces) : traces_(traces) {}

  Identity of(const reader::Event& event, const IdentityFields& fields);

 private:
  const reader::ProcessIndex& processes_on(std::string_view host);

  const reader::TraceSet& traces_;
  /// What all of a host's traces say.
  std::map<std::string_view, reader::ProcessIndex> by_host_;
};

}  // namespace ringtail::analysis
