#include "apps/cli/read/timeline.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "apps/cli/read/time_text.hpp"
#include "apps/cli/read/value_text.hpp"

namespace ringtail::reading {
namespace {

constexpr std::size_t kMostDetailText = 200;
constexpr std::size_t kActivityBinsInAll = 400'000;
constexpr std::uint32_t kNoPlace = ~std::uint32_t{0};

/// The largest share for which the counts, each cut down to it, add up to at most `budget`.
std::uint64_t fair_share(std::vector<std::uint64_t> counts, std::uint64_t budget) {
  std::ranges::sort(counts);
  for (std::size_t index = 0; index < counts.size(); budget -= counts[index++]) {
    if (const std::uint64_t share = budget / (counts.size() - index); counts[index] > share) {
      return std::max<std::uint64_t>(share, 1);
    }
  }
  return std::max<std::uint64_t>(counts.empty() ? 0 : counts.back(), 1);
}

class TimelineCollector {
 public:
  TimelineCollector(Source& source, Statistics& statistics, std::size_t most)
      : source_(source), statistics_(statistics) {
    choose_lanes();
    result_.rate.resize(Timeline::kRateBins);
    result_.slices.resize(statistics.by_span.size());
    result_.instants.resize(statistics.by_event.size());
    std::vector<std::uint64_t> counts;
    row_of_span_.assign(statistics.spans.names().size(), kNoPlace);
    for (const SpanStatistics& row : statistics.by_span) {
      row_of_span_[row.name] = static_cast<std::uint32_t>(counts.size());
      counts.push_back(row.durations.count() + row.unfinished);
      result_.slice_count += counts.back();
    }
    slice_share_ = fair_share(counts, most);
    plan_samples(most);
  }

  Timeline collect() {
    reader::TraceReader events(*source_.traces, source_.range,
                               source_.observer([this](const reader::Gap& gap) { add_gap(gap); }));
    while (const reader::Event* event = events.next([this](auto& met) { return count(met); })) {
      const ClassInfo& info = info_of(*event->type);
      statistics_.spans.take(*event, info.span, statistics_.threads.of(*event, info.identity),
                             *this);
    }
    statistics_.spans.finish(statistics_.last_time, *this);
    return std::move(result_);
  }

  void began(const Thread& thread, const OpenSpan& span, const reader::Event& event) {
    if (const std::uint32_t lane = lane_of(thread); lane != kNoPlace) {
      OpenFields& open = open_[lane];
      open.starts.push_back(open.text.size());
      if (span.kind != SpanKind::function) {
        append_payload_text(open.text, event, kMostDetailText);
      }
    }
  }

  void ended(const Thread& thread, const OpenSpan& span, Time time, const reader::Event* event) {
    const std::uint32_t lane = lane_of(thread);
    if (lane == kNoPlace) {
      return;
    }
    OpenFields& open = open_[lane];
    const std::size_t start = open.starts.back();
    open.starts.pop_back();
    if (span.name < row_of_span_.size() && row_of_span_[span.name] != kNoPlace) {
      if (event != nullptr && span.kind == SpanKind::system_call) {
        append_payload_text(open.text << " -> ", *event, kMostDetailText);
      }
      offer(result_.slices[row_of_span_[span.name]],
            {offset(span.begin), elapsed(span.begin, time), lane,
             static_cast<std::uint32_t>(open.starts.size()), event == nullptr},
            open.text.view().substr(start));
    }
    open.text.shorten(start);
  }

  void unmatched(const Thread& /*thread*/, std::uint32_t /*name*/, const reader::Event& /*event*/) {
  }

 private:
  struct Sample {
    std::uint32_t row = 0;
    std::uint64_t count = 0;
    /// Gains the share with each event, and one is kept each time that it reaches `count`.
    std::uint64_t credit = 0;
  };
  struct ClassInfo {
    IdentityFields identity;
    SpanRole span;
    Sample* sample = nullptr;
  };
  /// The fields of a lane's open spans, one after the other.
  struct OpenFields {
    TextBuffer text;
    std::vector<std::size_t> starts;
  };

  void choose_lanes() {
    const auto& rows = statistics_.by_thread;
    for (std::size_t row = 0; row < std::min(rows.size(), Timeline::kMostLanes); ++row) {
      result_.lanes.push_back(rows[row].subject);
    }
    std::ranges::sort(result_.lanes, {}, [](const Thread* thread) {
      return std::tie(thread->process->host, thread->process->pid, thread->process->index,
                      thread->tid, thread->index);
    });
    lane_of_thread_.assign(statistics_.threads.all().size(), kNoPlace);
    for (std::uint32_t lane = 0; lane < result_.lanes.size(); ++lane) {
      lane_of_thread_[result_.lanes[lane]->index] = lane;
    }
    const std::size_t bins =
        std::min(kActivityBinsInAll / (result_.lanes.size() + 1), Timeline::kRateBins);
    result_.activity.assign(result_.lanes.size(), std::vector<std::uint32_t>(bins));
    open_.resize(result_.lanes.size());
  }

  void plan_samples(std::size_t most) {
    std::set<std::string_view> edges;
    for (const reader::EventClass* type : source_.traces->event_classes()) {
      if (statistics_.spans.role_of(*type).edge != SpanRole::Edge::none) {
        edges.insert(type->name);
      }
    }
    std::vector<std::uint64_t> counts;
    for (std::uint32_t row = 0; row < statistics_.by_event.size(); ++row) {
      if (const auto& [name, tally] = statistics_.by_event[row]; !edges.contains(name)) {
        samples_[name] = {row, tally.events, tally.events - 1};
        counts.push_back(tally.events);
        result_.instant_count += tally.events;
      }
    }
    instant_share_ = fair_share(counts, most);
  }

  ClassInfo& info_of(const reader::EventClass& type) {
    return classes_.get(type, [this](const reader::EventClass& met) {
      const auto sample = samples_.find(met.name);
      return ClassInfo{IdentityFields(met), statistics_.spans.role_of(met),
                       sample != samples_.end() ? &sample->second : nullptr};
    });
  }

  std::uint32_t lane_of(const Thread& thread) const {
    return thread.index < lane_of_thread_.size() ? lane_of_thread_[thread.index] : kNoPlace;
  }

  std::uint64_t offset(Time time) const {
    return std::min(elapsed(statistics_.first_time, time), duration_);
  }

  std::size_t bin(std::uint64_t time, std::size_t bins) const {
    const double part = static_cast<double>(time) / (static_cast<double>(duration_) + 1);
    return std::min(static_cast<std::size_t>(part * static_cast<double>(bins)), bins - 1);
  }

  /// Returns whether the event has to be seen again in order of time.
  bool count(const reader::Event& event) {
    const ClassInfo& info = info_of(*event.type);
    if (source_.selection.admits(event)) {
      const std::uint64_t time = offset(event.time);
      ++result_.rate[bin(time, Timeline::kRateBins)];
      const std::uint32_t lane = lane_of(statistics_.threads.of(event, info.identity));
      if (lane != kNoPlace) {
        ++result_.activity[lane][bin(time, result_.activity[lane].size())];
      }
      if (lane != kNoPlace && info.sample != nullptr && is_next_sample(*info.sample)) {
        scratch_.clear();
        append_payload_text(scratch_, event, kMostDetailText);
        result_.instants[info.sample->row].push_back({time, lane, std::string(scratch_.view())});
      }
    }
    return info.span.edge != SpanRole::Edge::none;
  }

  bool is_next_sample(Sample& sample) const {
    sample.credit += std::min(instant_share_, sample.count);
    const bool is_due = sample.credit >= sample.count;
    sample.credit -= is_due ? sample.count : 0;
    return is_due;
  }

  /// `kept` is a heap with the shortest first.
  void offer(std::vector<Timeline::Slice>& kept, Timeline::Slice slice,
             std::string_view fields) const {
    if (kept.size() == slice_share_) {
      if (slice.duration <= kept.front().duration) {
        return;
      }
      std::ranges::pop_heap(kept, std::greater(), &Timeline::Slice::duration);
      kept.pop_back();
    }
    kept.emplace_back(std::move(slice)).fields = fields;
    std::ranges::push_heap(kept, std::greater(), &Timeline::Slice::duration);
  }

  void add_gap(const reader::Gap& gap) {
    std::vector<Timeline::Loss>& gaps = result_.gaps;
    const std::uint64_t begin = offset(gap.begin);
    if (gaps.size() < Timeline::kMostGaps / 2 ||
        begin > gaps.back().begin + duration_ / (Timeline::kMostGaps / 2)) {
      gaps.push_back({begin});
    }
    gaps.back().end = std::max(gaps.back().end, offset(gap.end));
    gaps.back().lost.add(gap);
  }

  Source& source_;
  Statistics& statistics_;
  std::uint64_t duration_ = statistics_.duration();
  Timeline result_;
  PerClass<ClassInfo> classes_;
  std::map<std::string_view, Sample> samples_;
  std::vector<std::uint32_t> lane_of_thread_;
  std::vector<std::uint32_t> row_of_span_;
  std::vector<OpenFields> open_;
  std::uint64_t slice_share_ = 0;
  std::uint64_t instant_share_ = 0;
  TextBuffer scratch_;
};

}  // namespace

Timeline collect_timeline(Source& source, Statistics& statistics, std::size_t most) {
  return TimelineCollector(source, statistics, most).collect();
}

}  // namespace ringtail::reading
