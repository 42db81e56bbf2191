#include "apps/analysis/model/model.hpp"

#include "apps/analysis/text/value_text.hpp"

namespace ringtail::analysis {

void Model::find_threads() {
  reader::TraceReader events(*source.traces, source.range,
                             {.progress = [this](auto bytes) { source.progress.advance(bytes); }});
  events.next([this](const reader::Event& event) {
    threads.of(event);
    return false;
  });
}

std::string Model::opening_fields(const Span& span) {
  if (span.kind == SpanKind::function) {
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
    const SpanRole role = spans.role_of(*event.type);
    if (role.edge == SpanRole::Edge::begin && role.name == span.name &&
        &threads.of(event) == span.thread) {
      append_payload_text(text, event);
      break;
    }
  }
  return std::string(text.view());
}

}  // namespace ringtail::analysis
