#pragma once

#include "apps/analysis/source/source.hpp"
#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis {

/// Calls `write` for each selected event until the output ends. Returns the number of calls.
template <class Write>
std::uint64_t write_selected(Source& source, BufferedWriter& output, reader::Observer observer,
                             Write write) {
  source.expect_passes(1);
  reader::TraceReader events(*source.traces, source.range, std::move(observer));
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
