#include "apps/analysis/lake/new_states.hpp"

#include <algorithm>

#include "protocol/ctf/causes.hpp"

namespace ringtail::analysis {
namespace {

bool has_switches(const reader::Stream& stream) {
  return std::ranges::count(stream.trace->metadata->events, kSwitchEvent,
                            &reader::EventClass::name) > 0;
}

}  // namespace

const reader::Stream* scheduler_stream(const reader::TraceSet& traces, const Chunk& chunk) {
  const auto found = std::ranges::find_if(traces.streams(), [&](const reader::Stream& stream) {
    return has_switches(stream) && std::ranges::any_of(stream.files, [&](const auto& file) {
             return chunk.has(file.path);
           });
  });
  return found != traces.streams().end() ? &*found : nullptr;
}

NewStates::NewStates(const SharedSource& shared, const Chunk& chunk, Coverage& coverage,
                     Portion& portion)
    : chunk_(chunk),
      coverage_(coverage),
      portion_(portion),
      stream_(*scheduler_stream(*shared.source.traces, chunk)),
      axis_(Coverage::Of::states, stream_),
      own_note_("replaceable " + digest_of(stream_.trace->metadata->identity())) {
  const reader::TraceSet& traces = *shared.source.traces;
  is_replaceable_ = !chunk.is_snapshot &&
                    std::ranges::any_of(traces.shortcomings(),
                                        [&](const auto& found) { return chunk.has(found.path); });
  Time read_from = begin_;
  Time end = reader::TimeRange().end;
  for (const reader::Stream& stream : traces.streams()) {
    if (has_switches(stream)) {
      for (const reader::StreamFile& file : stream.files) {
        read_from = std::min(read_from, file.begin);
        begin_ = chunk.has(file.path) ? std::min(begin_, file.begin) : begin_;
      }
      // A rotation cuts each stream at its own time, and the next chunk has what follows.
      if (!chunk.is_last && !is_replaceable_ && chunk.has(stream.files.back().path)) {
        end = std::min(end, shared.extent(stream).end - 1);
      }
    }
  }
  drop_replaceable();
  resume_states(read_from);
  // They go on from where those that the lake has end, if what lies between is read.
  Time begin = read_from < begin_ ? begin_ : reader::TimeRange().begin;
  for (const reader::TimeRange& known : coverage.covered(axis_)) {
    begin = known.end >= read_from && known.end < begin_ ? known.end : begin;
  }
  portion.states = coverage.missing(axis_, {begin, end});
}

void NewStates::drop_replaceable() {
  const nlohmann::ordered_json note = coverage_.take_note(own_note_);
  // A session that overwrites its files no longer has the events of those rows.
  if (note.is_null() || begin_ > axis_.restored(note.at("begin"))) {
    return;
  }
  note.at("files").get_to(stale_files_);
  for (const auto& range : note.at("ranges")) {
    coverage_.uncover(axis_, {axis_.restored(range.at(0)), axis_.restored(range.at(1))});
  }
}

void NewStates::resume_states(Time read_from) {
  const nlohmann::ordered_json& note = coverage_.note("open");
  if (note.is_null() || (axis_.restored(note.at("time")) < read_from &&
                         (!chunk_.id || note.at("next_chunk") != *chunk_.id))) {
    return;
  }
  for (const auto& each : note.at("states")) {
    const OpenState open{{std::string(host_of(stream_)), each.at(0), each.at(1), each.at(2),
                          axis_.restored(each.at(3)), each.at(4)},
                         each.at(5),
                         each.at(6),
                         each.at(7)};
    if (open.state.begin < read_from) {
      portion_.earlier_states.push_back(open);
    }
  }
}

void NewStates::cover(const std::vector<std::string>& files) {
  const reader::TimeRange& time = portion_.time_of_states;
  if (time.begin >= time.end) {
    return;
  }
  auto ranges = nlohmann::ordered_json::array();
  for (const reader::TimeRange& wanted : portion_.states) {
    if (const reader::TimeRange range = overlap(wanted, {time.begin, time.end - 1});
        range.begin <= range.end) {
      coverage_.cover(axis_, range);
      ranges.push_back({axis_.stored(range.begin), axis_.stored(range.end)});
    }
  }
  if (is_replaceable_) {
    coverage_.note(own_note_) = {
        {"begin", axis_.stored(begin_)}, {"files", files}, {"ranges", ranges}};
  } else if (coverage_.covered(axis_).back().end < time.end) {
    auto states = nlohmann::ordered_json::array();
    for (const auto& [state, pid, tid, instance] : portion_.open_states) {
      states.push_back({state.id, state.name, state.state, axis_.stored(state.begin), state.cpu,
                        pid, tid, instance});
    }
    coverage_.note("open") = {{"time", axis_.stored(time.end)},
                              {"next_chunk", chunk_.id.value_or(0) + 1},
                              {"states", states}};
  }
}

}  // namespace ringtail::analysis
