#include "apps/analysis/cut/kept_events.hpp"

#include <algorithm>

#include "apps/analysis/text/value_text.hpp"
#include "protocol/ctf/causes.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {
namespace {

bool lies_in(Time time, const reader::TimeRange& range) {
  return time >= range.begin && time <= range.end;
}

std::uint64_t number_named(const reader::Event& event, std::string_view name) {
  const reader::Field* field = event.type->find_payload(name);
  return field != nullptr && field->type->kind == reader::Kind::integer ? event[*field].integer()
                                                                        : 0;
}

}  // namespace

KeptEvents::ClassFacts KeptEvents::describe(const reader::EventClass& type) {
  const Source& source = model_.source;
  const std::string& name = type.name;
  ClassFacts facts{model_.roles_of(type)};
  facts.is_state = Mappings::is_told_by(type) || name == kOwnThreadEvent ||
                   name.starts_with("lttng_statedump_") ||
                   name.starts_with("lttng_ust_statedump:") || name.starts_with("lttng_ust_lib:") ||
                   name.starts_with("lttng_ust_dl:");
  facts.is_whole = source.options.filter.empty() && source.selection.matches_a_pattern(name);
  facts.may_be_needed = facts.is_state || facts.roles.span.has_edge() ||
                        facts.roles.span.ends_thread ||
                        facts.roles.scheduler.kind != SchedulerRole::Kind::none;
  return facts;
}

bool KeptEvents::keeps(const reader::Event& event) {
  const ClassFacts& facts = facts_of(event);
  const EventRoles& roles = facts.roles;
  // These two remember what they see, so they come first.
  const bool is_needed = (facts.is_state && is_needed_state(event, facts)) ||
                         (roles.span.has_edge() && is_needed_piece(event, roles.span));
  const bool is_kept =
      is_needed || model_.source.selection.admits(event) ||
      (facts.is_whole && is_needed_by_scheduler(event, roles.scheduler)) ||
      (facts.is_whole && roles.span.ends_thread && !roles.span.has_edge() &&
       lies_in(event.time, needs_.detail)) ||
      (roles.span.has_edge() && std::ranges::binary_search(needs_.events, EventPlace(event)));
  if (is_kept && event.time < needs_.detail.begin) {
    note_named_threads(event, roles.scheduler);
  }
  return is_kept;
}

bool KeptEvents::is_needed_state(const reader::Event& event, const ClassFacts& facts) {
  const Process& process = *model_.threads.of(event).process;
  if (facts.roles.is_kernel_mapping) {
    return is_needed_mapping(event, process);
  }
  return !event.type->name.starts_with("lttng_ust_") || process.pid == kUnknownId ||
         needs_.processes.contains({process.host, process.pid}) ||
         needs_.processes.contains({process.host, kUnknownId});
}

bool KeptEvents::is_needed_mapping(const reader::Event& event, const Process& process) {
  const std::uint64_t pid = number_named(event, kPidField);
  if (!needs_.processes.contains({process.host, process.pid}) &&
      !needs_.processes.contains({process.host, static_cast<std::int64_t>(pid)})) {
    return false;
  }
  TextBuffer fields;
  for (const reader::Field& field : event.type->fields) {
    if (is_own_field(field)) {
      append_value_text(fields << ' ', event[field], false);
    }
  }
  std::string& last = mappings_[{process.host, pid, number_named(event, kStartField)}];
  return std::exchange(last, std::string(fields.view())) != fields.view();
}

bool KeptEvents::is_needed_by_scheduler(const reader::Event& event, const SchedulerRole& role) {
  using enum SchedulerRole::Kind;
  if (role.kind == none) {
    return false;
  }
  if (role.kind == switch_threads && event.time < needs_.detail.begin &&
      is_first_stand_in(event, role)) {
    return true;
  }
  if (role.kind == wait && event.time > needs_.detail.end) {
    return elapsed(needs_.detail.end, event.time) <= event[*role.length].integer();
  }
  return lies_in(event.time, needs_.detail) || needs_.state_changes.contains(event.time) ||
         (role.kind == switch_threads && needs_.exits.contains(event.time) &&
          named_threads_.contains(event[*role.tid].integer()));
}

bool KeptEvents::is_first_stand_in(const reader::Event& event, const SchedulerRole& role) {
  const auto is_stand_in = [&](const reader::Field* id, const reader::Field* name) {
    return is_untraced(static_cast<std::int64_t>(event[*id].integer()), event, *name);
  };
  return (is_stand_in(role.tid, role.name) || is_stand_in(role.next_tid, role.next_name)) &&
         partial_hosts_.insert(host_of(*event.stream)).second;
}

bool KeptEvents::is_needed_piece(const reader::Event& event, const SpanRole& role) {
  if (needs_.pieces.empty() || model_.span_roles.names()[role.name].text != kWorkForSpan) {
    return false;
  }
  const Thread& thread = model_.threads.of(event);
  if (role.duration != nullptr) {
    const auto began =
        static_cast<Time>(static_cast<std::uint64_t>(event.time) - event[*role.duration].integer());
    return !open_pieces_.extract({thread.process, began}).empty();
  }
  if (!role.is_piece || role.edge != SpanRole::Edge::begin) {
    return false;
  }
  const RequestId id = RequestId::of(event[*role.id], thread);
  const auto [first, last] = needs_.pieces.equal_range({id.process, id.number});
  const bool is_needed =
      std::any_of(first, last, [&](const auto& each) { return lies_in(event.time, each.second); });
  if (is_needed) {
    open_pieces_.emplace(thread.process, event.time);
  }
  return is_needed;
}

void KeptEvents::note_named_threads(const reader::Event& event, const SchedulerRole& role) {
  for (const reader::Field* field : {role.tid, role.next_tid, role.context_tid}) {
    if (field != nullptr && role.kind != SchedulerRole::Kind::none) {
      named_threads_.insert(event[*field].integer());
    }
  }
}

}  // namespace ringtail::analysis
