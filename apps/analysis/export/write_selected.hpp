#pragma once

#include <functional>

#include "apps/analysis/source/source.hpp"
#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis {

/// May be empty.
using OnGap = std::function<void(const reader::Gap&)>;
using WriteEvent = std::function<void(const reader::Event&)>;

/// For a filter on `duration_ns`, which an event may pass by itself or as the end of a span.
std::uint64_t write_selected_by_duration(Source& source, BufferedWriter& output, OnGap on_gap,
                                         const WriteEvent& write);

/// Calls `write` for each selected event until the output ends. Returns the number of calls.
template <class Write>
std::uint64_t write_selected(Source& source, BufferedWriter& output, OnGap on_gap, Write write) {
  source.expect_passes(1);
  if (source.selection.needs_durations()) {
    return write_selected_by_duration(source, output, std::move(on_gap), write);
  }
  reader::TraceReader events(*source.traces, source.range, source.observer(std::move(on_gap)));
  const auto is_selected = [&](const reader::Event& event) {
    return source.selection.admits(event);
  };
  std::uint64_t count = 0;
  for (; output.keep_going(); ++count) {
    const reader::Event* event = events.next(is_selected);
    if (event == nullptr) {
      break;
    }
    write(*event);
  }
  return count;
}

}  // namespace ringtail::analysis
