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

class TimelineCollector : public Listener {
 public:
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
    row_of_span_.assign(model.spans.names().size(), kNoPlace);
    for (const SpanStatistics& row : statistics.by_span) {
      row_of_span_[row.name_index] = static_cast<std::uint32_t>(counts.size());
      counts.push_back(row.durations.count() + row.unfinished);
      result_.slice_count += counts.back();
    }
    slice_share_ = fair_share(counts, most);
    plan_samples(most);
  }

  Timeline finish() { return std::move(result_); }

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
    ++result_.activity[lane][bin(time, result_.activity[lane].size())];
    if (sample != nullptr && is_next_sample(*sample)) {
      scratch_.clear();
      append_payload_text(scratch_, event);
      result_.instants[sample->row].push_back({time, lane, std::string(scratch_.view())});
    }
  }

  void began(const Span& span, const reader::Event& event) {
    if (const std::uint32_t lane = lane_of(*span.thread); lane != kNoPlace) {
      OpenFields& open = open_[lane];
      open.starts.push_back(open.text.size());
      if (span.kind != SpanKind::function) {
        append_payload_text(open.text, event);
      }
    }
  }

  void ended(const Span& span, const reader::Event* event) {
    const std::uint32_t lane = lane_of(*span.thread);
    if (lane == kNoPlace) {
      return;
    }
    OpenFields& open = open_[lane];
    const std::size_t start = open.starts.back();
    open.starts.pop_back();
    if (span.name < row_of_span_.size() && row_of_span_[span.name] != kNoPlace) {
      if (event != nullptr && span.kind == SpanKind::system_call) {
        append_payload_text(open.text << " -> ", *event);
      }
      offer(result_.slices[row_of_span_[span.name]],
            {offset(span.begin), span.duration(), lane,
             static_cast<std::uint32_t>(open.starts.size()), event == nullptr},
            open.text.view().substr(start));
    }
    open.text.shorten(start);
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
    lane_of_thread_.assign(model_.threads.all().size(), kNoPlace);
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
    for (const reader::EventClass* type : model_.source.traces->event_classes()) {
      if (model_.spans.role_of(*type).has_edge()) {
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
  std::vector<OpenFields> open_;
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
