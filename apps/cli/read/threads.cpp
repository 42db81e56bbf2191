#include "apps/cli/read/threads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "apps/cli/read/source.hpp"
#include "protocol/ctf/edition.hpp"

namespace ringtail::reading {
namespace {

const reader::Field* find_id(const reader::EventClass& type, std::string_view name,
                             std::string_view kernel_name) {
  const reader::Field* field = type.find_context(name);
  field = field != nullptr ? field : type.find_context(kernel_name);
  return field != nullptr && field->type->kind == reader::Kind::integer ? field : nullptr;
}

std::string name_and_id(const std::string& name, std::string_view noun, std::int64_t id) {
  if (id == kUnknownId) {
    return name.empty() ? fmt::format("unknown {}", noun) : name;
  }
  return name.empty() ? fmt::format("{} {}", noun, id) : fmt::format("{} ({})", name, id);
}

}  // namespace

std::string Process::label() const { return name_and_id(name, "process", pid); }
std::string Thread::label() const { return name_and_id(name, "thread", tid); }

IdentityFields::IdentityFields(const reader::EventClass& type)
    : pid(find_id(type, "vpid", "pid")),
      tid(find_id(type, "vtid", "tid")),
      name(type.find_context("procname")) {
  name = name != nullptr && name->type->is_string() ? name : nullptr;
  for (const reader::Field* field : {pid, tid, name}) {
    if (field != nullptr) {
      first = first == nullptr ? field : std::min(first, field);
    }
  }
  const auto is_id = [](const reader::Field* field) {
    return field != nullptr && field->type->bits == 32 && field->type->alignment == 8;
  };
  // The bytes are compared with those of other classes, so the order must always be the same.
  is_usual = is_id(pid) && is_id(tid) && name != nullptr &&
             name->type->kind == reader::Kind::array && name->type->length == 16 &&
             pid->scope != reader::Scope::packet_context && pid->anchor == name->anchor &&
             tid->anchor == name->anchor && tid->offset == pid->offset + 32 &&
             name->offset == pid->offset + 64;
}

std::int64_t pid_of(const reader::Event& event, const IdentityFields& fields) {
  if (fields.pid != nullptr) {
    return static_cast<std::int64_t>(event[*fields.pid].integer());
  }
  const std::string_view text = event.stream->trace->metadata->env("vpid");
  std::int64_t pid = kUnknownId;
  std::from_chars(text.data(), text.data() + text.size(), pid);
  return pid;
}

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
  if (const std::int64_t pid = id(fields.pid);
      recent.thread == nullptr || recent.thread->tid != tid || recent.pid != pid) {
    recent.thread = &find_or_add(*event.stream, pid_of(event, fields), tid);
    recent.pid = pid;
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

Thread& Threads::find_or_add(const reader::Stream& stream, std::int64_t pid, std::int64_t tid) {
  const bool is_stream = tid == kUnknownId;
  const std::string& path = stream.files.front().path;
  const std::string file = path.substr(path.rfind('/') + 1);
  const std::int64_t key = is_stream ? -2 - static_cast<std::int64_t>(first_of_ring(stream)) : tid;
  std::vector<Thread*>& namesakes = (*recent_[stream.index].by_tid)[key];
  // Kernel events may have a thread id alone, and are then of whichever process has that thread.
  for (auto known = namesakes.rbegin(); known != namesakes.rend(); ++known) {
    Thread& thread = **known;
    if (!is_stream && thread.process->pid == kUnknownId) {
      thread.process = pid == kUnknownId ? thread.process : &process(stream, pid);
    }
    if (thread.process->pid == pid || (!is_stream && pid == kUnknownId)) {
      return thread;
    }
  }
  threads_.push_back({threads_.size(), &process(stream, pid), tid, is_stream ? file : ""});
  return *namesakes.emplace_back(&threads_.back());
}

Process& Threads::process(const reader::Stream& stream, std::int64_t pid) {
  const std::string host(host_of(stream));
  Process*& known = by_pid_[{host, pid}];
  if (known == nullptr) {
    const std::string name(stream.trace->metadata->env("procname"));
    processes_.push_back({processes_.size(), host, pid, name, !name.empty()});
    known = &processes_.back();
  }
  return *known;
}

}  // namespace ringtail::reading
