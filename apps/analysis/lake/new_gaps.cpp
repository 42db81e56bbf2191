#include "apps/analysis/lake/new_gaps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/analysis/query/sql_text.hpp"
#include "apps/analysis/source/time_range.hpp"
#include "apps/analysis/text/escape.hpp"
#include "protocol/ctf/reader/missing_chunks.hpp"

namespace ringtail::analysis {
namespace {

StaleRows stale_gap(const std::string& host, const std::string& path, const std::string& reason) {
  return {.table = "gaps",
          .host = host,
          .condition = fmt::format("path = {} AND reason = {}",
                                   sql_string(with_invalid_bytes_replaced(path)),
                                   sql_string(with_invalid_bytes_replaced(reason)))};
}

/// Each snapshot counts a stream's loss from the session's start, so lost events are known by their
/// numbers. `earlier` is how many the stream lost before this gap.
void add_counted(GapRow row, std::int64_t earlier, Coverage& coverage, NewGaps& gaps) {
  reader::Gap gap = *row.counted;
  const Coverage::Axis numbers(Coverage::Of::lost_events, *gap.stream);
  const reader::TimeRange own{earlier + 1,
                              moved_by(earlier, static_cast<std::int64_t>(gap.events))};
  gap.events = 0;
  for (const reader::TimeRange& range : coverage.missing(numbers, own)) {
    gap.events += static_cast<std::uint64_t>(range.end - range.begin) + 1;
    coverage.cover(numbers, range);
  }
  const Coverage::Axis times(Coverage::Of::lost_packets, *gap.stream);
  if (coverage.missing(times, {gap.end, gap.end}).empty()) {
    gap.packets = 0;
  } else if (gap.packets > 0) {
    coverage.cover(times, {gap.end, gap.end});
  }
  if (gap.events > 0 || gap.packets > 0) {
    row.counted = &gaps.counted.emplace_back(gap);
    gaps.rows.push_back(std::move(row));
  }
}

void find_gaps_of_traces(const SharedSource& shared, const Chunk& chunk, Coverages& coverages,
                         NewGaps& gaps) {
  std::map<const reader::Stream*, std::int64_t> lost;
  std::map<std::string, unsigned> repeats;
  for (const GapRow& row : gap_rows(shared)) {
    Coverage& coverage =
        row.stream != nullptr ? coverages.of(*row.stream) : coverages.of_traces.begin()->second;
    if (row.counted != nullptr) {
      std::int64_t& sum = lost[row.stream];
      if (chunk.has(row.path)) {
        add_counted(row, sum, coverage, gaps);
      }
      sum = moved_by(sum, static_cast<std::int64_t>(row.counted->events));
    } else if (const std::string what = row.path.substr(row.path.rfind('/') + 1) + row.reason;
               chunk.has(row.path) &&
               coverage.mark(digest_of(what + std::to_string(++repeats[what])))) {
      gaps.rows.push_back(row);
      if (row.reason.starts_with(GapRow::kIncomplete) && row.stream != nullptr &&
          !chunk.is_snapshot) {
        coverage.note("incomplete").push_back(stale_gap("", row.path, row.reason).condition);
      }
    }
  }
}

/// A trace that was added from a partial copy may now be whole.
void find_completed_traces(const SharedSource& shared, const Chunk& chunk, Coverages& coverages,
                           NewGaps& gaps) {
  if (std::ranges::any_of(shared.source.traces->shortcomings(),
                          [&](const auto& found) { return chunk.has(found.path); })) {
    return;
  }
  for (const reader::Stream& stream : shared.source.traces->streams()) {
    if (!chunk.is_snapshot && chunk.has(stream.trace->metadata_path)) {
      for (const auto& condition : coverages.of(stream).take_note("incomplete")) {
        gaps.stale.push_back(
            {.table = "gaps", .host = shared.host(stream), .condition = condition});
      }
    }
  }
}

void find_missing_chunks(const SharedSource& shared, const Chunk& chunk, bool expects_all,
                         Coverage& coverage, NewGaps& gaps) {
  const auto& streams = shared.source.traces->streams();
  const auto own = std::ranges::find_if(
      streams, [&](const auto& stream) { return chunk.has(stream.files.back().path); });
  const Coverage::Axis seen("chunks");
  const Coverage::Axis missed("missing chunks");
  const auto id = static_cast<std::int64_t>(*chunk.id);
  if (own == streams.end()) {
    return coverage.cover(seen, {id, id});
  }
  const std::string path = chunk.session + "/archives";
  const auto report = [&](const reader::TimeRange& ids) {
    const Time end = own->files.back().begin;
    const Time begin = coverage.covered(seen).empty() ? end : std::min(coverage.latest(), end);
    gaps.missing_chunks.push_back(reader::missing_chunks_reason(ids.begin, ids.end));
    gaps.rows.push_back(
        {&*own, path, {begin, end}, GapRow::kIncomplete + gaps.missing_chunks.back()});
    coverage.cover(missed, ids);
  };
  for (const reader::TimeRange& ids : coverage.covered(missed)) {
    if (id >= ids.begin && id <= ids.end) {
      gaps.stale.push_back(
          stale_gap(shared.host(*own), path,
                    GapRow::kIncomplete + reader::missing_chunks_reason(ids.begin, ids.end)));
      coverage.uncover(missed, ids);
    }
  }
  // One that is still there can be added later.
  Coverage explained = coverage;
  for (const std::uint64_t present : archived_chunks(chunk.session)) {
    explained.cover(seen, {static_cast<std::int64_t>(present), static_cast<std::int64_t>(present)});
  }
  for (const reader::TimeRange& ids : coverage.covered(missed)) {
    explained.cover(seen, ids);
  }
  explained.cover(seen, {id, id});
  const Coverage::Ranges known = explained.covered(seen);
  const Coverage::Ranges added = coverage.covered(seen);
  const std::int64_t last = added.empty() ? id : std::max(id, added.back().end);
  std::ranges::for_each(explained.missing(seen, {expects_all ? 0 : known.front().begin, last}),
                        report);
  coverage.cover(seen, {id - static_cast<std::int64_t>(chunk.empty_before), id});
}

}  // namespace

NewGaps NewGaps::find(const SharedSource& shared, const Chunk& chunk, bool expects_all,
                      Coverages& coverages) {
  NewGaps gaps;
  find_gaps_of_traces(shared, chunk, coverages, gaps);
  find_completed_traces(shared, chunk, coverages, gaps);
  if (coverages.of_chunks) {
    find_missing_chunks(shared, chunk, expects_all, *coverages.of_chunks, gaps);
  }
  return gaps;
}

}  // namespace ringtail::analysis
