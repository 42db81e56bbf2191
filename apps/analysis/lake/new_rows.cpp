#include "apps/analysis/lake/new_rows.hpp"

#include <algorithm>

namespace ringtail::analysis {
namespace {

bool is_below(const std::string& path, const Chunk::Folders& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return path == folder || path.starts_with(folder + "/");
  });
}

/// The time of a stream that is in `folders`. One of LTTng's goes on from chunk to chunk.
reader::TimeRange time_in(const reader::Stream& stream, const Chunk::Folders& folders) {
  const auto is_inside = [&](const auto& file) { return is_below(file.path, folders); };
  const auto first = std::ranges::find_if(stream.files, is_inside);
  const auto next = std::find_if_not(first, stream.files.end(), is_inside);
  if (first == stream.files.end()) {
    return kNoTime;
  }
  return {first == stream.files.begin() ? reader::TimeRange().begin : first->begin,
          next == stream.files.end() ? reader::TimeRange().end : next->begin - 1};
}

/// Notes where in `part` the events of each name and day are. Returns the time of them all.
reader::TimeRange locate_events(SharedSource& shared, const Slice& part, NewRows& rows) {
  reader::TimeRange all = kNoTime;
  for (const auto& [key, tally] : tally_by_day(shared, part)) {
    const auto& [day, name] = key;
    rows.by_host[shared.host(*part.stream)][day][name].push_back({part.stream, tally.time});
    rows.events_by_day[day] += tally.count;
    widen_to(all, tally.time);
  }
  return all;
}

void find_events(SharedSource& shared, const Chunk& chunk, Coverages& coverages, NewRows& rows) {
  reader::TimeRange all = kNoTime;
  std::set<reader::Time> earlier_ends;
  for (const reader::Stream& stream : shared.source.traces->streams()) {
    Coverage& coverage = coverages.at(stream.trace);
    for (const reader::TimeRange& known : coverage.covered(Coverage::Of::events, stream)) {
      earlier_ends.insert(known.end);
    }
    for (const reader::TimeRange& range : rows.portion->events.emplace_back(
             coverage.missing(Coverage::Of::events, stream, time_in(stream, chunk.folders)))) {
      Slices parts;
      shared.append_parts({&stream, range}, parts);
      reader::TimeRange found = kNoTime;
      for (const Slice& part : parts) {
        widen_to(found, locate_events(shared, part, rows));
      }
      if (found.begin <= found.end) {
        coverage.cover(Coverage::Of::events, stream, found);
        rows.parts->insert(rows.parts->end(), parts.begin(), parts.end());
        widen_to(all, found);
      }
    }
  }
  // States go on from where those that the lake has end.
  if (const auto later = earlier_ends.lower_bound(all.begin);
      later != earlier_ends.begin() && all.begin <= all.end) {
    all.begin = *std::prev(later) + 1;
  }
  rows.portion->time = all;
}

/// Rows are never taken back, so a span gets one without an end only when none can be found later.
void find_open_spans(const SharedSource& shared, const Chunk& chunk, Coverages& coverages,
                     NewRows& rows) {
  for (const reader::Stream& stream : shared.source.traces->streams()) {
    const reader::TimeRange given_up = chunk.is_last ? reader::TimeRange()
                                       : chunk.earlier.size() == Chunk::kMostEarlier
                                           ? time_in(stream, chunk.earlier.front())
                                           : kNoTime;
    Coverage& coverage = coverages.at(stream.trace);
    for (const reader::TimeRange& range : rows.portion->open_spans.emplace_back(coverage.missing(
             Coverage::Of::open_spans, stream, overlap(given_up, shared.extent(stream))))) {
      coverage.cover(Coverage::Of::open_spans, stream, range);
    }
  }
}

void find_gaps(const SharedSource& shared, const Chunk& chunk, Coverages& coverages,
               NewRows& rows) {
  std::map<const reader::Stream*, reader::TimeRange> found;
  for (const GapRow& gap : gap_rows(shared)) {
    Coverage& coverage =
        gap.stream != nullptr ? coverages.at(gap.stream->trace) : coverages.begin()->second;
    const reader::TimeRange end{gap.time.end, gap.time.end};
    if (!is_below(gap.path, chunk.folders) ||
        (gap.counted != nullptr ? coverage.missing(Coverage::Of::gaps, *gap.stream, end).empty()
                                : !coverage.mark(digest_of(gap.reason)))) {
      continue;
    }
    rows.gaps.push_back(gap);
    if (gap.counted != nullptr) {
      widen_to(found.try_emplace(gap.stream, kNoTime).first->second, end);
    }
  }
  for (const auto& [stream, range] : found) {
    coverages.at(stream->trace).cover(Coverage::Of::gaps, *stream, range);
  }
}

}  // namespace

NewRows NewRows::find(SharedSource& shared, const Chunk& chunk, Coverages& coverages) {
  NewRows rows;
  find_events(shared, chunk, coverages, rows);
  shared.tell_findings();
  find_open_spans(shared, chunk, coverages, rows);
  find_gaps(shared, chunk, coverages, rows);
  for (const reader::Stream& stream : shared.source.traces->streams()) {
    if (auto& days = rows.by_host[shared.host(stream)]; days.empty()) {
      days.try_emplace(day_of(shared.extent(stream).end));
    }
  }
  return rows;
}

}  // namespace ringtail::analysis
