#include "apps/analysis/model/threads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/analysis/source/source.hpp"
#include "protocol/ctf/edition.hpp"

namespace ringtail::analysis {
namespace {

std::string name_and_id(const std::string& name, std::string_view noun, std::int64_t id) {
  if (id == kUnknownId) {
    return name.empty() ? fmt::format("unknown {}", noun) : name;
  }
  return name.empty() ? fmt::format("{} {}", noun, id) : fmt::format("{} ({})", name, id);
}

}  // namespace

std::string Process::label() const { return name_and_id(name, "process", pid); }
std::string Thread::label() const { return name_and_id(name, "thread", tid); }

bool Threads::has_several_hosts() const {
  return std::ranges::any_of(processes_,
                             [&](const Process& each) { return each.host != processes_[0].host; });
}

Thread& Threads::look_up(const reader::Event& event, const IdentityFields& fields) {
  Recent& recent = recent_[event.stream->index];
  if (recent.by_tid == nullptr) {
    recent.by_tid = &by_host_[std::string(host_of(*event.stream))];
  }
  const auto id = [&](const reader::Field* field) {
    return field != nullptr ? static_cast<std::int64_t>(event[*field].integer()) : kUnknownId;
  };
  const std::int64_t tid = id(fields.tid);
  if (const std::int64_t pid = id(fields.pid); recent.thread == nullptr ||
                                               recent.thread->tid != tid || recent.pid != pid ||
                                               !recent.suits(event) || recent.is_ambiguous) {
    const Identity identity = identities_.of(event, fields);
    recent.thread = &find_or_add(event, identity, tid);
    recent.pid = pid;
    recent.space = event.type->space;
    recent.holds = pid == kUnknownId ? recent.thread->process->holds : identity.holds;
    recent.next_name = identity.next_name;
    recent.is_ambiguous = identity.is_ambiguous;
  }
  Thread& thread = *recent.thread;
  if (fields.first == nullptr) {
    recent.anonymous = &thread;
  }
  recent.has_bytes = fields.is_usual;
  if (fields.is_usual) {
    std::memcpy(recent.bytes, event.bits.at(event[*fields.first].position), sizeof recent.bytes);
  }
  if (fields.name == nullptr) {
    return thread;
  }
  const std::string_view name = event[*fields.name].text();
  if (!name.empty() && name == recent.next_name) {
    return thread;
  }
  if (tid != kUnknownId && (event.time >= thread.named_at || thread.name.empty())) {
    thread.named_at = event.time;
    if (thread.name != name) {
      thread.name = name;
    }
  }
  Process& owner = *thread.process;
  if (owner.pid != kUnknownId && tid == owner.pid) {
    owner.name = thread.name;
    owner.is_name_settled = true;
  } else if (owner.pid != kUnknownId && !owner.is_name_settled && owner.name != name) {
    owner.is_name_settled = !owner.name.empty();
    owner.name = owner.name.empty() ? name : "";
  }
  return thread;
}

std::size_t Threads::first_of_ring(const reader::Stream& stream) {
  const std::string& uuid = stream.trace->metadata->uuid;
  // Only Ringtail's traces have a shorter identity, and a UUID that changes with the chunk.
  if (stream.trace->metadata->identity().size() == uuid.size()) {
    return stream.index;
  }
  return rings_.try_emplace({uuid.substr(Edition::kChunkBytes), stream.ids}, stream.index)
      .first->second;
}

Thread& Threads::find_or_add(const reader::Event& event, const Identity& identity,
                             std::int64_t tid) {
  const reader::Stream& stream = *event.stream;
  const bool has_pid = identity.key.pid != kUnknownId;
  const bool is_stream = tid == kUnknownId;
  const std::string& path = stream.files.front().path;
  const std::string file = path.substr(path.rfind('/') + 1);
  const std::int64_t key = is_stream ? -2 - static_cast<std::int64_t>(first_of_ring(stream)) : tid;
  std::vector<Thread*>& with_same_tid = (*recent_[stream.index].by_tid)[key];
  // Kernel events may have a thread id alone, and are then of whichever process has that thread.
  for (auto known = with_same_tid.rbegin(); known != with_same_tid.rend(); ++known) {
    Thread& thread = **known;
    const bool may_be_it = !is_stream && thread.process->space == identity.space;
    if (may_be_it && has_pid && thread.process->pid == kUnknownId) {
      thread.process = &process(stream, identity);
    }
    const reader::TimeRange& life = thread.process->holds;
    if (thread.process->key == identity.key ||
        (may_be_it && !has_pid && event.time >= life.begin && event.time <= life.end)) {
      return thread;
    }
  }
  threads_.push_back({.index = threads_.size(),
                      .process = &process(stream, identity),
                      .tid = tid,
                      .name = is_stream ? file : "",
                      .with_same_tid = &with_same_tid});
  return *with_same_tid.emplace_back(&threads_.back());
}

Process& Threads::process(const reader::Stream& stream, const Identity& identity) {
  const ProcessKey& key = identity.key;
  Process*& known = by_key_[key];
  if (known == nullptr) {
    const std::string name(stream.trace->metadata->env("procname"));
    processes_.push_back({processes_.size(), std::string(key.host), key.pid, name, !name.empty(),
                          key, identity.space, identity.holds});
    known = &processes_.back();
  }
  return *known;
}

}  // namespace ringtail::analysis
