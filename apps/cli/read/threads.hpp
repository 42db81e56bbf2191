#pragma once

// Which thread of which process recorded an event.

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "apps/cli/read/per_class.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::reading {

/// A process or thread id that the trace does not give.
inline constexpr std::int64_t kUnknownId = -1;

struct Process {
  std::size_t index = 0;
  std::string host;
  std::int64_t pid = kUnknownId;
  /// That of the main thread or, if it has no events, the one that all other threads have.
  std::string name;
  bool is_name_settled = false;

  /// "name (pid)", or as much of that as is known.
  std::string label() const;
};

/// Without a thread id, all the events of a stream are taken to be of one thread.
struct Thread {
  std::size_t index = 0;
  Process* process = nullptr;
  std::int64_t tid = kUnknownId;
  /// The latest of its names; for a stream, the name of its file.
  std::string name;
  reader::Time named_at = 0;

  std::string label() const;
};

/// The contexts that identify a thread. Each may be null.
struct IdentityFields {
  explicit IdentityFields(const reader::EventClass& type);

  const reader::Field* pid = nullptr;
  const reader::Field* tid = nullptr;
  const reader::Field* name = nullptr;
  /// Whether all three are in the usual form: two 32-bit ids and 16 bytes, side by side.
  bool is_usual = false;
  const reader::Field* first = nullptr;
};

/// The process id of an event, from its context or else from its trace.
std::int64_t pid_of(const reader::Event& event, const IdentityFields& fields);

class Threads {
 public:
  explicit Threads(const reader::TraceSet& traces) : recent_(traces.streams().size()) {}

  /// Quick while a stream's events are of the same thread.
  Thread& of(const reader::Event& event, const IdentityFields& fields) {
    const Recent& recent = recent_[event.stream->index];
    if (fields.is_usual) [[likely]] {
      const char* bytes = event.bits.at(event.anchors[fields.first->anchor] + fields.first->offset);
      if (recent.has_bytes && std::memcmp(bytes, recent.bytes, sizeof recent.bytes) == 0) {
        return *recent.thread;
      }
    } else if (fields.first == nullptr && recent.anonymous != nullptr) {
      return *recent.anonymous;
    }
    return look_up(event, fields);
  }
  Thread& of(const reader::Event& event) { return of(event, fields_[*event.type]); }

  const std::deque<Thread>& all() const { return threads_; }
  const std::deque<Process>& processes() const { return processes_; }
  bool has_several_hosts() const;

 private:
  /// What was last seen in a stream.
  struct Recent {
    char bytes[24] = {};
    bool has_bytes = false;
    Thread* thread = nullptr;
    std::int64_t pid = kUnknownId;
    Thread* anonymous = nullptr;
    /// The threads of the stream's host, by thread id.
    std::unordered_map<std::int64_t, std::vector<Thread*>>* by_tid = nullptr;
  };

  Thread& look_up(const reader::Event& event, const IdentityFields& fields);
  /// The index of the first stream met that the same ring wrote, in any chunk.
  std::size_t first_of_ring(const reader::Stream& stream);
  Thread& find_or_add(const reader::Stream& stream, std::int64_t pid, std::int64_t tid);
  Process& process(const reader::Stream& stream, std::int64_t pid);

  std::vector<Recent> recent_;
  PerClass<IdentityFields> fields_;
  std::map<std::pair<std::string, decltype(reader::Stream::ids)>, std::size_t> rings_;
  std::deque<Thread> threads_;
  std::deque<Process> processes_;
  std::map<std::pair<std::string, std::int64_t>, Process*> by_pid_;
  std::map<std::string, std::unordered_map<std::int64_t, std::vector<Thread*>>> by_host_;
};

}  // namespace ringtail::reading
