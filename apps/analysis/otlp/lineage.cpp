#include "apps/analysis/otlp/lineage.hpp"

#include <fmt/format.h>

#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis::otlp {

void Outcomes::ended(const Span& span, const reader::Event* /*event*/, const Work* /*work*/) {
  if (!span.is_measured()) {
    // Without a thread, each of the two events is told of alone.
    left_out += span.has_beginning() || span.outcome != SpanOutcome::without_thread ? 1 : 0;
  } else if (span.has_beginning()) {
    spans_[span.number] = {true, span.nests};
    interleaves_.resize(std::max<std::size_t>(interleaves_.size(), span.name + 1));
    interleaves_[span.name] = interleaves_[span.name] || !span.nests;
  }
}

Lineage::OfThread& Lineage::of(const Thread& thread) {
  threads_.resize(std::max(threads_.size(), thread.index + 1));
  return threads_[thread.index];
}

std::string Lineage::key_of(const Span& span, const reader::Event& event) {
  const Thread& thread = *span.thread;
  OfThread& known = of(thread);
  known.repeats = std::exchange(known.last_begin, span.begin) == span.begin ? known.repeats + 1 : 0;
  // By the host's own clock, since its correction depends on what else is read.
  const std::uint64_t time = static_cast<std::uint64_t>(span.begin) -
                             static_cast<std::uint64_t>(event.stream->trace->shift);
  return fmt::format("{} {} {} {} {} {} {}", thread.process->host, thread.process->pid,
                     thread.process->key.instance,
                     thread.tid != kUnknownId ? std::to_string(thread.tid) : thread.name, time,
                     known.repeats, model_.span_roles.names()[span.name].text);
}

std::optional<std::uint32_t> Lineage::worked_for(const Thread& thread, const Spans& spans) const {
  const bool has_any = thread.index < threads_.size() && !threads_[thread.index].enclosing.empty();
  const auto innermost =
      has_any ? std::optional(threads_[thread.index].enclosing.back()) : std::nullopt;
  // The model also knows of the pieces of work that are not chosen.
  const SpanMark mark = spans.worked_for(thread);
  const auto request =
      mark ? requests_.find({mark.begin, mark.thread, mark.name}) : requests_.end();
  if (request != requests_.end() &&
      (!innermost || open_[*innermost].descent.trace != open_[request->second].descent.trace ||
       open_[*innermost].mark.begin < mark.begin)) {
    return request->second;
  }
  return innermost;
}

std::optional<std::uint32_t> Lineage::parent_of(const Span& span, const Spans& spans) const {
  if (const auto found = flows_.find(span.flow); found != flows_.end()) {
    return found->second.back();
  }
  return span.is_request || outcomes_.nests(span) ? worked_for(*span.thread, spans) : std::nullopt;
}

Descent Lineage::descend(const std::string& key, std::optional<std::uint32_t> parent) const {
  if (!parent) {
    return {trace_id_for(key), span_id_for(key)};
  }
  const Descent& above = open_[*parent].descent;
  return {above.trace, span_id_for(key), above.id, above.context};
}

void Lineage::begin(const Span& span, const reader::Event& event, const Spans& spans,
                    const std::optional<TraceParent>& given) {
  Descent descent = descend(key_of(span, event), parent_of(span, spans));
  const SpanRole& role =
      roles_.get(*event.type, [this](const auto& type) { return model_.span_roles.of(type); });
  // A span that merely repeats its parent's stays below that.
  if (given && given != descent.context) {
    descent = {given->trace, descent.id, given->parent, given};
  } else if (!descent.parent && span.flow != 0) {
    // Hosts that are exported apart then still meet in one trace.
    if (const RequestId id = RequestId::of(event[*role.id], *span.thread); id.process == nullptr) {
      descent.trace = trace_id_for(std::to_string(id.number));
    }
  }
  open_.resize(std::max<std::size_t>(open_.size(), span.slot + 1));
  open_[span.slot] = {descent, span.mark(), span.is_request ? span.flow : 0};
  if (span.is_request) {
    flows_[span.flow].push_back(span.slot);
    requests_[{span.begin, span.mark().thread, span.name}] = span.slot;
  }
  if (outcomes_.encloses(span)) {
    of(*span.thread).enclosing.push_back(span.slot);
  }
}

Descent Lineage::end(const Span& span, const reader::Event& event) {
  std::vector<std::uint32_t>& enclosing = of(*span.thread).enclosing;
  if (!span.has_beginning()) {
    const bool is_inside = !enclosing.empty() && open_[enclosing.back()].mark.begin <= span.begin;
    return descend(key_of(span, event), is_inside ? std::optional(enclosing.back()) : std::nullopt);
  }
  if (outcomes_.encloses(span)) {
    // It is nearly always the last.
    const auto found = std::find(enclosing.rbegin(), enclosing.rend(), span.slot);
    enclosing.erase(std::next(found).base());
  }
  const Open& open = open_[span.slot];
  if (const auto flow = flows_.find(open.flow); flow != flows_.end()) {
    std::erase(flow->second, span.slot);
    if (flow->second.empty()) {
      flows_.erase(flow);
    }
    requests_.erase({span.begin, open.mark.thread, span.name});
  }
  return open.descent;
}

}  // namespace ringtail::analysis::otlp
