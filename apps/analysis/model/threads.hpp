#pragma once

// Which thread of which process recorded an event.

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/identity.hpp"
#include "apps/analysis/source/per_class.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

struct Process {
  std::size_t index = 0;
  std::string host;
  std::int64_t pid = kUnknownId;
  /// That of the main thread or, if it has no events, the one that all other threads have.
  std::string name;
  bool is_name_settled = false;
  ProcessKey key;
  /// As in Identity.
  std::uint32_t space = 0;
  reader::TimeRange holds;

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
  /// The time of its last event that a pass has needed in order or drawn.
  reader::Time last_seen = reader::TimeRange().begin;
  /// All threads of its host that have had its id, in the order in which they were met.
  const std::vector<Thread*>* with_same_tid = nullptr;

  std::string label() const;
};

class Threads {
 public:
  explicit Threads(const reader::TraceSet& traces)
      : identities_(traces), recent_(traces.streams().size()) {}

  /// Quick while a stream's events are of the same thread.
  [[gnu::always_inline]] Thread& of(const reader::Event& event, const IdentityFields& fields) {
    const Recent& recent = recent_[event.stream->index];
    if (fields.is_usual) [[likely]] {
      const char* bytes = event.bits.at(event.anchors[fields.first->anchor] + fields.first->offset);
      if (recent.has_bytes && std::memcmp(bytes, recent.bytes, sizeof recent.bytes) == 0 &&
          recent.suits(event)) {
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
  /// What was last seen in a stream. Aligned so that finding one takes a shift.
  struct alignas(128) Recent {
    char bytes[24] = {};
    bool has_bytes = false;
    Thread* thread = nullptr;
    std::int64_t pid = kUnknownId;
    Thread* anonymous = nullptr;
    /// The threads of the stream's host, by thread id.
    std::unordered_map<std::int64_t, std::vector<Thread*>>* by_tid = nullptr;
    /// The other things that `thread` depends on.
    std::uint32_t space = 0;
    reader::TimeRange holds;
    std::string_view next_name;
    bool is_ambiguous = false;

    bool suits(const reader::Event& event) const {
      return event.type->space == space && event.time >= holds.begin && event.time <= holds.end;
    }
  };

  Thread& look_up(const reader::Event& event, const IdentityFields& fields);
  /// The index of the first stream met that the same ring wrote, in any chunk.
  std::size_t first_of_ring(const reader::Stream& stream);
  Thread& find_or_add(const reader::Event& event, const Identity& identity, std::int64_t tid);
  Process& process(const reader::Stream& stream, const Identity& identity);

  Identities identities_;
  std::vector<Recent> recent_;
  PerClass<IdentityFields> fields_;
  std::map<std::pair<std::string, decltype(reader::Stream::ids)>, std::size_t> rings_;
  std::deque<Thread> threads_;
  std::deque<Process> processes_;
  std::map<ProcessKey, Process*> by_key_;
  std::map<std::string, std::unordered_map<std::int64_t, std::vector<Thread*>>> by_host_;
};

}  // namespace ringtail::analysis
