#include "apps/analysis/report/timeline.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "apps/analysis/text/time_text.hpp"
#include "apps/analysis/text/value_text.hpp"

namespace ringtail::analysis {
namespace {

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

/// Gives each slice the first row that is free. On a thread that is the row below those around it.
void arrange_rows(Timeline& timeline) {
  std::vector<Timeline::Slice*> slices;
  for (std::vector<Timeline::Slice>& of_name : timeline.slices) {
    for (Timeline::Slice& slice : of_name) {
      slices.push_back(&slice);
    }
  }
  std::ranges::sort(slices, {}, [](const Timeline::Slice* slice) {
    return std::tuple(slice->lane, slice->begin, ~slice->duration);
  });
  std::vector<std::int64_t> busy_until;
  std::uint32_t lane = kNoPlace;
  for (Timeline::Slice* slice : slices) {
    if (std::exchange(lane, slice->lane) != slice->lane) {
      busy_until.assign(Timeline::kMostRows, INT64_MIN);
    }
    const auto row = std::find_if(busy_until.begin(), busy_until.end() - 1,
                                  [&](std::int64_t until) { return until <= slice->begin; });
    *row = static_cast<std::int64_t>(static_cast<std::uint64_t>(slice->begin) + slice->duration);
    slice->row = static_cast<std::uint32_t>(row - busy_until.begin());
  }
}

class TimelineCollector final : public Listener {
 public:
  static constexpr bool kDrawsSpans = true;

  struct Sample {
    std::uint32_t row = 0;
    std::uint64_t count = 0;
    /// Gains the share with each event, and one is kept each time that it reaches `count`.
    std::uint64_t credit = 0;
  };

  TimelineCollector(Model& model, const Statistics& statistics, std::size_t most)
      : model_(model), statistics_(statistics) {
    choose_lanes();
    result_.rate.resize(Timeline::kRateBins);
    result_.slices.resize(statistics.by_span.size());
    result_.instants.resize(statistics.by_event.size());
    std::vector<std::uint64_t> counts;
    row_of_span_.assign(model.span_roles.names().size(), kNoPlace);
    for (const SpanStatistics& row : statistics.by_span) {
      row_of_span_[row.name_index] = static_cast<std::uint32_t>(counts.size());
      counts.push_back(row.durations.count() + row.count_of(SpanOutcome::without_end));
      result_.slice_count += counts.back();
    }
    slice_share_ = fair_share(counts, most);
    plan_samples(most);
  }

  Timeline finish() {
    arrange_rows(result_);
    return std::move(result_);
  }

  /// Null for the beginnings and ends of spans.
  Sample* describe(const reader::EventClass& type, const EventRoles& /*roles*/) {
    const auto sample = samples_.find(type.name);
    return sample != samples_.end() ? &sample->second : nullptr;
  }

  void count(const reader::Event& event, const Thread& thread, Sample* sample) {
    const std::uint64_t time = offset(event.time);
    ++result_.rate[bin(time, Timeline::kRateBins)];
    const std::uint32_t lane = lane_of(thread);
    if (lane == kNoPlace) {
      return;
    }
    std::vector<std::uint32_t>& activity = result_.lanes[lane].activity;
    ++activity[bin(time, activity.size())];
    if (sample != nullptr && is_next_sample(*sample)) {
      scratch_.clear();
      append_payload_text(scratch_, event);
      result_.instants[sample->row].push_back({time, lane, std::string(scratch_.view())});
    }
  }

  void began(const Span& span, const reader::Event& event) override {
    scratch_.clear();
    if (span.kind != SpanKind::function) {
      append_payload_text(scratch_, event);
    }
    fields_by_slot_.resize(std::max<std::size_t>(fields_by_slot_.size(), span.slot + 1));
    fields_by_slot_[span.slot] = scratch_.view();
  }

  void ended(const Span& span, const reader::Event* event, const Work* work) override {
    const std::uint32_t row = span.name < row_of_span_.size() ? row_of_span_[span.name] : kNoPlace;
    if (row == kNoPlace || span.thread->index >= lane_of_thread_.size()) {
      return;
    }
    if (!span.can_be_drawn()) {
      result_.slice_count -= span.outcome == SpanOutcome::without_end ? 1 : 0;
      return;
    }
    const std::uint32_t lane = lane_for(span, span.nests && statistics_.by_span[row].nests);
    if (lane == kNoPlace) {
      return;
    }
    scratch_.clear();
    scratch_ << (span.has_beginning() ? std::string_view(fields_by_slot_[span.slot]) : "");
    if (event != nullptr && (span.kind == SpanKind::system_call || span.is_request)) {
      append_payload_text(scratch_ << " -> ", *event);
    }
    if (work != nullptr) {
      scratch_ << "\nqueued for " << duration_text(work->queued) << ", worked on in "
               << counted(work->piece_count, "piece");
    }
    const auto begin =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(span.begin) -
                                  static_cast<std::uint64_t>(statistics_.extent.begin));
    offer(result_.slices[row], {begin, span.duration(), lane, 0, event == nullptr},
          scratch_.view());
  }

  void gap(const reader::Gap& found) {
    std::vector<Timeline::Loss>& gaps = result_.gaps;
    const std::uint64_t begin = offset(found.begin);
    if (gaps.size() < Timeline::kMostGaps / 2 ||
        begin > gaps.back().begin + duration_ / (Timeline::kMostGaps / 2)) {
      gaps.push_back({begin});
    }
    gaps.back().end = std::max(gaps.back().end, offset(found.end));
    gaps.back().lost.add(found);
  }

 private:
  void choose_lanes() {
    const auto& rows = statistics_.by_thread;
    for (std::size_t row = 0; row < std::min(rows.size(), Timeline::kMostLanes); ++row) {
      result_.lanes.push_back({rows[row].subject});
    }
    std::ranges::sort(result_.lanes, {}, [](const Timeline::Lane& lane) {
      const Thread* thread = lane.thread;
      return std::tie(thread->process->host, thread->process->pid, thread->process->index,
                      thread->tid, thread->index);
    });
    lane_of_thread_.assign(model_.threads.all().size(), kNoPlace);
    for (std::uint32_t lane = 0; lane < result_.lanes.size(); ++lane) {
      lane_of_thread_[result_.lanes[lane].thread->index] = lane;
    }
    const std::size_t bins =
        std::min(kActivityBinsInAll / (result_.lanes.size() + 1), Timeline::kRateBins);
    for (Timeline::Lane& lane : result_.lanes) {
      lane.activity.resize(bins);
    }
  }

  void plan_samples(std::size_t most) {
    std::set<std::string_view> edges;
    for (const reader::EventClass* type : model_.source.traces->event_classes()) {
      if (model_.span_roles.of(*type).has_edge()) {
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

  std::uint32_t lane_of(const Thread& thread) const {
    return thread.index < lane_of_thread_.size() ? lane_of_thread_[thread.index] : kNoPlace;
  }

  /// The lane of a span, which is added if its thread has no selected event.
  std::uint32_t lane_for(const Span& span, bool nests) {
    std::uint32_t& lane =
        nests ? lane_of_thread_[span.thread->index]
              : overlap_lanes_.try_emplace(span.thread->process, kNoPlace).first->second;
    if (lane == kNoPlace && result_.lanes.size() < 2 * Timeline::kMostLanes) {
      lane = static_cast<std::uint32_t>(result_.lanes.size());
      result_.lanes.push_back({span.thread, !nests, {0}});
    }
    return lane;
  }

  std::uint64_t offset(Time time) const {
    return std::min(elapsed(statistics_.extent.begin, time), duration_);
  }

  std::size_t bin(std::uint64_t time, std::size_t bins) const {
    const double part = static_cast<double>(time) / (static_cast<double>(duration_) + 1);
    return std::min(static_cast<std::size_t>(part * static_cast<double>(bins)), bins - 1);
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

  Model& model_;
  const Statistics& statistics_;
  std::uint64_t duration_ = statistics_.duration();
  Timeline result_;
  std::map<std::string_view, Sample> samples_;
  std::vector<std::uint32_t> lane_of_thread_;
  std::vector<std::uint32_t> row_of_span_;
  std::vector<std::string> fields_by_slot_;
  std::map<const Process*, std::uint32_t> overlap_lanes_;
  std::uint64_t slice_share_ = 0;
  std::uint64_t instant_share_ = 0;
  TextBuffer scratch_;
};

}  // namespace

Timeline collect_timeline(Model& model, const Statistics& statistics, std::size_t most) {
  TimelineCollector collector(model, statistics, most);
  model.read(collector);
  return collector.finish();
}

}  // namespace ringtail::analysis
