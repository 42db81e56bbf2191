#include "apps/analysis/model/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {
namespace {

using Holder = reader::ProcessIndex::Holder;

/// For the processes of containers in which no program has registered.
constexpr std::uint32_t kUnregisteredSpace = UINT32_MAX;

const reader::Field* find_id(const reader::EventClass& type, std::string_view name,
                             std::string_view kernel_name) {
  const reader::Field* field = type.find_context(name);
  field = field != nullptr ? field : type.find_context(kernel_name);
  return field != nullptr && field->type->kind == reader::Kind::integer ? field : nullptr;
}

/// From the event's context, or else from its trace.
std::int64_t pid_of(const reader::Event& event, const IdentityFields& fields) {
  if (fields.pid != nullptr) {
    return static_cast<std::int64_t>(event[*fields.pid].integer());
  }
  const std::string_view text = event.stream->trace->metadata->env("vpid");
  std::int64_t pid = kUnknownId;
  std::from_chars(text.data(), text.data() + text.size(), pid);
  return pid;
}

/// Ringtail's clocks count nanoseconds.
reader::Clock clock_of(const reader::Event& event) {
  return event.type->stream->clock.value_or(reader::Clock{});
}

std::uint64_t cycles_of(const reader::Event& event) {
  return static_cast<std::uint64_t>(event.time) - clock_of(event).offset;
}

void narrow(reader::TimeRange& range, const Holder& holder, const reader::Event& event) {
  if (holder.remark != nullptr && holder.remark->since != 0) {
    range.begin = std::max(range.begin, clock_of(event).time_at(holder.remark->since));
  }
  if (holder.next != nullptr) {
    range.end = std::min(range.end, clock_of(event).time_at(holder.next->since - 1));
  }
}

Identity identity_of(const reader::Event& event, std::int64_t pid, const Holder& holder) {
  const std::uint64_t instance = holder.remark != nullptr ? holder.remark->instance : 0;
  Identity identity{{host_of(*event.stream), pid, instance, instance != 0 ? 0 : holder.space},
                    holder.space};
  narrow(identity.holds, holder, event);
  return identity;
}

}  // namespace

IdentityFields::IdentityFields(const reader::EventClass& type)
    : pid(find_id(type, "vpid", "pid")),
      tid(find_id(type, "vtid", "tid")),
      name(type.find_context("procname")),
      host_pid(find_id(type, "pid", "pid")) {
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
  is_usual = (host_pid == nullptr || host_pid == pid) && is_id(pid) && is_id(tid) &&
             name != nullptr && name->type->kind == reader::Kind::array &&
             name->type->length == 16 && pid->scope != reader::Scope::packet_context &&
             pid->anchor == name->anchor && tid->anchor == name->anchor &&
             tid->offset == pid->offset + 32 && name->offset == pid->offset + 64;
}

Identity identity_in_own_trace(const reader::Event& event, const IdentityFields& fields) {
  const std::int64_t pid = pid_of(event, fields);
  return identity_of(
      event, pid,
      event.stream->trace->metadata->processes.holder(pid, event.type->space, cycles_of(event)));
}

std::string instance_text(std::uint64_t instance) { return fmt::format("{:016x}", instance); }

Identity Identities::of(const reader::Event& event, const IdentityFields& fields) {
  const reader::Trace& trace = *event.stream->trace;
  if (!trace.is_marked || fields.pid == nullptr || trace.metadata->env("domain") != "kernel") {
    return identity_in_own_trace(event, fields);
  }
  // The kernel's events have no id space, so each is matched with a process that has registered.
  const std::int64_t pid = pid_of(event, fields);
  const std::vector<Holder> holders =
      processes_on(host_of(*event.stream)).holders(pid, cycles_of(event));
  const std::int64_t host_pid = fields.host_pid != nullptr
                                    ? static_cast<std::int64_t>(event[*fields.host_pid].integer())
                                    : kUnknownId;
  const auto found = std::ranges::find_if(holders, [&](const Holder& holder) {
    if (host_pid == pid) {
      return holder.space == 0;
    }
    return holder.remark != nullptr &&
           (host_pid != kUnknownId
                ? holder.remark->pid == host_pid
                : fields.name != nullptr && holder.remark->name == event[*fields.name].text());
  });
  Holder chosen;
  if (found != holders.end() || (host_pid == kUnknownId && !holders.empty())) {
    chosen = found != holders.end() ? *found : holders.front();
  }
  Identity identity = identity_of(event, pid, chosen);
  if (found == holders.end() && host_pid != kUnknownId && host_pid != pid) {
    identity.key.instance = static_cast<std::uint64_t>(host_pid);
    identity.space = kUnregisteredSpace;
  }
  identity.is_ambiguous =
      holders.size() > 1 || (fields.host_pid != nullptr && fields.host_pid != fields.pid);
  identity.next_name = chosen.next != nullptr ? std::string_view(chosen.next->name) : "";
  for (const Holder& holder : holders) {
    narrow(identity.holds, holder, event);
  }
  return identity;
}

const reader::ProcessIndex& Identities::processes_on(std::string_view host) {
  const auto [entry, is_new] = by_host_.try_emplace(host);
  for (std::size_t index = 0; is_new && index < traces_.traces().size(); ++index) {
    if (const reader::Metadata& metadata = *traces_.traces()[index].metadata;
        metadata.env("hostname") == host) {
      entry->second.add(metadata.processes);
    }
  }
  return entry->second;
}

}  // namespace ringtail::analysis
