#include "apps/analysis/model/spans.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace ringtail::analysis {

SpanRole Spans::role_of(const reader::EventClass& type) {
  using Edge = SpanRole::Edge;
  const auto& classes = source_.traces->event_classes();
  for (; classes_seen_ < classes.size(); ++classes_seen_) {
    event_names_.insert(classes[classes_seen_]->name);
  }
  std::string_view name = type.name;
  if (name.starts_with("lttng_ust_cyg_profile") &&
      (name.ends_with(":func_entry") || name.ends_with(":func_exit"))) {
    const reader::Field* address = type.find_payload("addr");
    return {name.ends_with("entry") ? Edge::begin : Edge::end, SpanKind::function,
            intern(SpanKind::function, "unknown function"),
            address != nullptr && address->type->kind == reader::Kind::integer ? address : nullptr};
  }
  name.remove_prefix(name.starts_with("compat_syscall_") ? 7 : 0);
  for (const std::string_view prefix : {"syscall_entry_", "syscall_exit_"}) {
    if (name.starts_with(prefix)) {
      return {prefix == "syscall_entry_" ? Edge::begin : Edge::end, SpanKind::system_call,
              intern(SpanKind::system_call, name.substr(prefix.size()))};
    }
  }
  // Without its partner, "job_end" is just an event with that name.
  const bool begins = name.ends_with("_begin");
  const std::string stem(name.substr(0, name.rfind('_')));
  if ((begins || name.ends_with("_end")) &&
      event_names_.contains(stem + (begins ? "_end" : "_begin"))) {
    return {begins ? Edge::begin : Edge::end, SpanKind::span, intern(SpanKind::span, stem)};
  }
  return {};
}

void Spans::add_stack(Thread& thread) {
  stacks_.resize(std::max(stacks_.size(), thread.index + 1));
  stacks_[thread.index].thread = &thread;
  if (thread.tid == kUnknownId && !std::exchange(has_warned_, true)) {
    source_.warn(
        "spans have no thread id and are paired by stream, which is wrong if threads "
        "share one; record with the context vtid");
  }
}

Thread* Spans::before_exec(const Thread& thread, std::uint64_t key) const {
  const auto found = std::ranges::find_if(*thread.with_same_tid, [&](const Thread* other) {
    if (other == &thread || other->index >= stacks_.size() || stacks_[other->index].open.empty()) {
      return false;
    }
    const OpenSpan& last = stacks_[other->index].open.back();
    const Process& earlier = *other->process;
    return last.kind == SpanKind::system_call && last.key == key &&
           earlier.pid == thread.process->pid && earlier.space == thread.process->space &&
           earlier.holds.end < thread.process->holds.begin;
  });
  return found != thread.with_same_tid->end() ? *found : nullptr;
}

std::uint32_t Spans::function_name(const Process& process, std::uint64_t address,
                                   reader::Time time) {
  if (process.index >= functions_.size()) {
    functions_.resize(process.index + 1);
  }
  KnownFunction& known = functions_[process.index][address];
  if (time < known.holds.begin || time > known.holds.end) {
    const Symbols::Answer answer = symbols_.find(process, address, time, false);
    // With its file and line, which tell static functions of one name apart.
    known = {intern(SpanKind::function, answer.symbol != nullptr ? answer.symbol->description
                                                                 : fmt::format("{:#x}", address)),
             answer.holds};
  }
  return known.name;
}

std::uint32_t Spans::intern(SpanKind kind, std::string_view text) {
  const auto [entry, is_new] = name_indexes_.emplace(SpanName{kind, std::string(text)},
                                                     static_cast<std::uint32_t>(names_.size()));
  if (is_new) {
    names_.push_back(entry->first);
  }
  return entry->second;
}

std::string_view span_kind_name(SpanKind kind) {
  if (kind == SpanKind::span) {
    return "span";
  }
  return kind == SpanKind::function ? "function" : "system call";
}

}  // namespace ringtail::analysis
