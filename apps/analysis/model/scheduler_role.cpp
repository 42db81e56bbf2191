#include "apps/analysis/model/scheduler_role.hpp"

#include <optional>
#include <string_view>

#include "apps/analysis/model/stacks.hpp"
#include "apps/analysis/source/edge_names.hpp"
#include "protocol/ctf/causes.hpp"

namespace ringtail::analysis {
namespace {

/// LTTng has `prev_state` as an enumeration, which is an integer too.
const reader::Field* whole_number(const reader::Field* field) {
  return field != nullptr && field->type->kind == reader::Kind::integer ? field : nullptr;
}

bool is_of_interrupt(std::string_view name) {
  return name.starts_with("irq_handler_") || name.starts_with("irq_softirq_") ||
         name.starts_with("timer_hrtimer_expire_") || name.starts_with("x86_irq_vectors_");
}

}  // namespace

SchedulerRole SchedulerRole::of(const reader::EventClass& type) {
  const auto number = [&](std::string_view name) { return whole_number(type.find_payload(name)); };
  const auto text = [&](std::string_view name) {
    const reader::Field* field = type.find_payload(name);
    return field != nullptr && field->type->is_string() ? field : nullptr;
  };
  SchedulerRole role{.tid = number(kTidField),
                     .name = text("comm"),
                     .stack = stack_field(type),
                     .cpu = whole_number(type.find_context("cpu_id")),
                     .context_tid = whole_number(type.find_context("tid"))};
  const auto is = [&](Kind kind, const auto*... needed) {
    role.kind = ((needed != nullptr) && ...) ? kind : Kind::none;
  };
  const std::string& name = type.name;
  if (name == kSwitchEvent) {
    role.tid = number("prev_tid");
    role.name = text("prev_comm");
    role.state = number("prev_state");
    role.next_tid = number("next_tid");
    role.next_name = text("next_comm");
    is(Kind::switch_threads, role.tid, role.name, role.state, role.next_tid, role.next_name);
  } else if (name == kWakingEvent || name == "sched_wakeup") {
    role.in_interrupt = number(kInInterruptField);
    is(name == kWakingEvent ? Kind::waking : Kind::wakeup, role.tid);
  } else if (name == "sched_wakeup_new") {
    is(Kind::new_thread, role.tid);
  } else if (name == "sched_process_fork") {
    role.tid = number("child_tid");
    role.name = text("child_comm");
    is(Kind::new_thread, role.tid);
  } else if (name == "net_if_rx") {
    role.name = text("name");
    is(Kind::packet, role.name);
  } else if (name == kSampleEvent) {
    role.call = text(kActivityField);
    role.length = number(kPeriodField);
    is(Kind::sample, role.call, role.length);
  } else if (name == kWaitEvent) {
    role.call = text(kCallField);
    role.length = number(kBeganAgoField);
    is(Kind::wait, role.tid, role.call, role.length);
  } else if (name == kDetachEvent) {
    is(Kind::detach);
  } else if (name == kOwnThreadEvent) {
    is(Kind::own_thread, role.tid);
  } else if (name == "lttng_statedump_process_state") {
    role.name = text("name");
    is(Kind::traced_thread, role.tid);
  } else if (is_of_interrupt(name) && (name.ends_with("_entry") || name.ends_with("_exit"))) {
    is(name.ends_with("_entry") ? Kind::interrupt_entry : Kind::interrupt_exit);
  } else if (const std::optional<EdgeName> edge = EdgeName::of(name);
             edge && edge->kind == SpanKind::system_call) {
    role.entered_call = edge->begins ? edge->stem : "";
    is(edge->begins ? Kind::call_entry : Kind::call_exit);
  }
  return role;
}

SchedulerEvents::SchedulerEvents(const reader::TraceSet& traces) {
  using enum SchedulerRole::Kind;
  for (const reader::EventClass* type : traces.event_classes()) {
    const SchedulerRole role = SchedulerRole::of(*type);
    has_switches = has_switches || role.kind == switch_threads;
    has_wakers = has_wakers || role.kind == waking;
    has_wakeups = has_wakeups || role.kind == waking || role.kind == wakeup;
    has_interrupts = has_interrupts || role.kind == interrupt_entry || role.in_interrupt != nullptr;
    has_stacks = has_stacks || role.kind == sample || role.kind == wait;
  }
}

}  // namespace ringtail::analysis
