#include "apps/analysis/model/model.hpp"

#include "apps/analysis/text/value_text.hpp"
#include "protocol/ctf/causes.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {

EventRoles Model::roles_of(const reader::EventClass& type) {
  const SpanRole span = span_roles.of(type);
  const reader::Field* counter = sole_field(type, kCounterField);
  const bool is_counter =
      counter != nullptr && counter->type->is_number() && !span.has_edge() && !span.ends_thread;
  return {IdentityFields(type),
          span,
          HeapRole::of(type),
          LockRole::of(type),
          is_counter ? counter : nullptr,
          SchedulerRole::of(type),
          type.name == kMappingEvent};
}

reader::TimeRange Model::range_to_read(bool wants_states) {
  if (!wants_states && !span_roles.has_named_span()) {
    return source.range;
  }
  source.selection.limit_to(source.range);
  return {};
}

std::string Model::opening_fields(const SpanMark& mark) {
  return opening_fields(Span{.thread = &threads.all()[mark.thread],
                             .stream = &source.traces->streams()[mark.stream],
                             .begin = mark.begin,
                             .name = mark.name});
}

std::string Model::opening_fields(const Span& span) {
  if (span.kind == SpanKind::function || !span.has_beginning()) {
    return "";
  }
  const reader::CursorSettings settings{.traces = source.traces.get(),
                                        .range = {span.begin, span.begin},
                                        .window_bytes = std::size_t{64} << 10};
  reader::StreamCursor cursor(*span.stream, settings);
  TextBuffer text;
  for (auto item = cursor.advance(); item != decltype(item)::end; item = cursor.advance()) {
    if (item == decltype(item)::gap) {
      continue;
    }
    const reader::Event& event = cursor.event();
    const SpanRole role = span_roles.of(*event.type);
    if (role.edge == SpanRole::Edge::begin && role.name == span.name &&
        &threads.of(event) == span.thread) {
      append_payload_text(text, event);
      break;
    }
  }
  return std::string(text.view());
}

}  // namespace ringtail::analysis
