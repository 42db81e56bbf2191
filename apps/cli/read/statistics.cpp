#include "apps/cli/read/statistics.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "apps/cli/read/time_text.hpp"
#include "apps/cli/read/value_text.hpp"
#include "protocol/rules/nearest.hpp"

namespace ringtail::reading {
namespace {

constexpr std::size_t kMostFieldText = 200;

bool holds_numbers(const reader::Type& type) {
  return type.is_number() || ((type.is_list() || type.kind == reader::Kind::variant) &&
                              std::ranges::any_of(type.members, holds_numbers));
}

const reader::Field* find_numeric_field(const reader::EventClass& type, std::string_view name) {
  const reader::Field* field = type.find_payload(name);
  if (field == nullptr) {
    field = type.find_context(name.substr(name.starts_with("$ctx.") ? 5 : 0));
  }
  return field != nullptr && holds_numbers(*field->type) ? field : nullptr;
}

/// Rows of equal size stay in their order.
template <class Row, class Size>
void sort_largest_first(std::vector<Row>& rows, Size size_of) {
  std::multimap<std::uint64_t, Row*, std::greater<>> order;
  for (Row& row : rows) {
    order.emplace(size_of(row), &row);
  }
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const auto& [size, row] : order) {
    sorted.push_back(std::move(*row));
  }
  rows = std::move(sorted);
}

template <class Subject>
void sort_by_count(std::vector<TallyOf<Subject>>& rows) {
  std::erase_if(rows, [](const auto& row) { return row.tally.events == 0; });
  sort_largest_first(rows, [](const auto& row) { return row.tally.events; });
}

}  // namespace

/// Events are counted stream by stream. Only those that pair with others are merged by time.
class Statistics::Pass {
 public:
  explicit Pass(Statistics& result) : result_(result), source_(result.source_) {}

  void run() {
    reader::TraceReader events(*source_.traces, source_.range,
                               source_.observer([this](const reader::Gap& gap) {
                                 loss_end_ = std::max(loss_end_, gap.end);
                               }));
    const auto sieve = [this](const reader::Event& event) { return count(event); };
    while (const reader::Event* event = events.next(sieve)) {
      const auto [info, thread] = waiting_[event->stream->index];
      if (info->heap) [[unlikely]] {
        heaps_[thread->process].take(*event, *info->heap, *thread);
      } else {
        result_.spans.take(*event, info->span, *thread, *this);
      }
    }
    result_.spans.finish(last_time_, *this);
    summarise();
  }

  void began(const Thread& /*thread*/, const OpenSpan& /*span*/, const reader::Event& /*event*/) {}

  void ended(const Thread& thread, const OpenSpan& span, Time time, const reader::Event* event) {
    SpanStatistics& row = span_row(span.name);
    if (event == nullptr) [[unlikely]] {
      ++row.unfinished;
      return;
    }
    last_time_ = std::max(last_time_, time);
    const std::uint64_t duration = elapsed(span.begin, time);
    const bool overlaps_loss = loss_end_ >= span.begin;
    row.durations.add(duration);
    row.overlapping_loss += overlaps_loss ? 1 : 0;
    if (row.slowest.size() < SpanStatistics::kSlowestKept || duration > row.slowest.back().duration)
        [[unlikely]] {
      keep_slow(row.slowest, {duration, span.begin, &thread, span.stream, overlaps_loss});
    }
  }

  void unmatched(const Thread& /*thread*/, std::uint32_t name, const reader::Event& /*event*/) {
    ++span_row(name).unmatched;
  }

 private:
  struct ClassInfo {
    Tally tally;
    IdentityFields identity;
    /// Whether there is anything to do but count.
    bool is_special = false;
    SpanRole span;
    std::optional<HeapRole> heap;
    std::vector<std::pair<const reader::Field*, Histogram*>> histograms;
    const reader::EventClass* type = nullptr;
  };

  ClassInfo describe(const reader::EventClass& type) {
    ClassInfo info{.identity = IdentityFields(type),
                   .span = result_.spans.role_of(type),
                   .heap = HeapRole::of(type),
                   .type = &type};
    for (FieldHistogram& wanted : result_.histograms) {
      if (const reader::Field* field = find_numeric_field(type, wanted.field)) {
        info.histograms.emplace_back(field, &wanted.histogram);
      }
    }
    info.is_special =
        info.span.edge != SpanRole::Edge::none || info.heap || !info.histograms.empty();
    return info;
  }

  /// Returns whether the event has to be seen again in order of time.
  [[gnu::always_inline]] bool count(const reader::Event& event) {
    ClassInfo& info =
        classes_.get(*event.type, [this](const auto& type) { return describe(type); });
    const bool is_selected = source_.selection.admits(event);
    if (!is_selected && info.span.edge == SpanRole::Edge::none && !info.heap) {
      return false;
    }
    Thread& thread = result_.threads.of(event, info.identity);
    if (is_selected) [[likely]] {
      if (thread.index >= by_thread_.size()) [[unlikely]] {
        by_thread_.resize(thread.index + 1);
      }
      const Tally one{1, event.size_in_bits};
      info.tally += one;
      by_thread_[thread.index] += one;
      first_time_ = std::min(first_time_, event.time);
      last_time_ = std::max(last_time_, event.time);
    }
    if (!info.is_special) {
      return false;
    }
    for (const auto& [field, histogram] : info.histograms) {
      if (is_selected) {
        histogram->add(event[*field]);
      }
    }
    // The selection chooses whose heap is shown, and never the events that its figures come from.
    if (info.heap && is_selected && thread.process != last_chosen_heap_) {
      last_chosen_heap_ = *chosen_heaps_.insert(thread.process).first;
    }
    waiting_[event.stream->index] = {&info, &thread};
    return info.span.edge != SpanRole::Edge::none || info.heap;
  }

  SpanStatistics& span_row(std::uint32_t name) {
    while (name >= result_.by_span.size()) [[unlikely]] {
      result_.by_span.push_back({.name = static_cast<std::uint32_t>(result_.by_span.size())});
    }
    return result_.by_span[name];
  }

  static void keep_slow(std::vector<SlowSpan>& slowest, const SlowSpan& span) {
    slowest.insert(
        std::ranges::upper_bound(slowest, span.duration, std::greater(), &SlowSpan::duration),
        span);
    slowest.resize(std::min(slowest.size(), SpanStatistics::kSlowestKept));
  }

  /// Leaves out figures that the trace cannot support.
  void check_heaps() {
    const auto is_free = [](const reader::EventClass* type) {
      return type->name == "lttng_ust_libc:free";
    };
    if (!result_.heaps.empty() && std::ranges::none_of(source_.traces->event_classes(), is_free)) {
      result_.heaps.clear();
      source_.warn("there are no heap figures, since 'lttng_ust_libc:free' was not recorded");
    }
    if (std::ranges::any_of(result_.heaps,
                            [](const auto& row) { return row.first->pid == kUnknownId; })) {
      source_.warn(
          "allocations have no process id and are taken for one process's, which is wrong if "
          "there were several; record with the context vpid");
    }
  }

  void summarise() {
    std::map<std::string_view, Tally> by_name;
    classes_.for_each([&](const ClassInfo& info) { by_name[info.type->name] += info.tally; });
    for (const auto& [name, tally] : by_name) {
      result_.by_event.push_back({std::string(name), tally});
      result_.total += tally;
    }
    for (const Process& process : result_.threads.processes()) {
      result_.by_process.push_back({&process});
      if (const auto heap = heaps_.find(&process);
          heap != heaps_.end() && chosen_heaps_.contains(&process)) {
        result_.heaps.emplace_back(&process, std::move(heap->second));
      }
    }
    for (std::size_t index = 0; index < by_thread_.size(); ++index) {
      const Thread& thread = result_.threads.all()[index];
      result_.by_thread.push_back({&thread, by_thread_[index]});
      result_.by_process[thread.process->index].tally += by_thread_[index];
    }
    sort_by_count(result_.by_event);
    sort_by_count(result_.by_process);
    sort_by_count(result_.by_thread);
    std::erase_if(result_.by_span, [](const SpanStatistics& row) {
      return row.durations.count() + row.unfinished + row.unmatched == 0;
    });
    sort_largest_first(result_.by_span,
                       [](const SpanStatistics& row) { return row.durations.total(); });
    sort_largest_first(result_.heaps, [](const auto& row) { return row.second.peak_bytes; });
    check_heaps();
    if (result_.total.events > 0) {
      result_.first_time = first_time_;
      result_.last_time = last_time_;
    }
  }

  Statistics& result_;
  Source& source_;
  PerClass<ClassInfo> classes_;
  std::vector<Tally> by_thread_;
  /// For each stream, what is known of the event that waits to be merged.
  std::vector<std::pair<const ClassInfo*, Thread*>> waiting_{source_.traces->streams().size()};
  std::unordered_map<const Process*, Heap> heaps_;
  std::set<const Process*> chosen_heaps_;
  const Process* last_chosen_heap_ = nullptr;
  Time first_time_ = reader::TimeRange().end;
  Time last_time_ = reader::TimeRange().begin;
  /// The latest end of the gaps that have begun so far.
  Time loss_end_ = reader::TimeRange().begin;
};

Result<> Statistics::add_histograms(const std::vector<std::string>& fields) {
  for (const std::string& wanted : fields) {
    bool exists = false;
    std::vector<std::string> known;
    for (const reader::EventClass* type : source_.traces->event_classes()) {
      if (!source_.selection.may_admit(*type)) {
        continue;
      }
      exists = exists || find_numeric_field(*type, wanted) != nullptr;
      for (const reader::Field& field : type->fields) {
        if (holds_numbers(*field.type)) {
          known.emplace_back(field.name());
        }
      }
    }
    if (!exists) {
      return fail(ErrorCode::not_found,
                  "no event has a numeric field " + quote(wanted) + nearest_hint(wanted, known));
    }
    histograms.push_back({wanted});
  }
  return {};
}

void Statistics::gather() { Pass(*this).run(); }

std::uint64_t Statistics::duration() const { return elapsed(first_time, last_time); }

double Statistics::rate(const Tally& tally) const {
  return duration() == 0
             ? 0
             : static_cast<double>(tally.events) * 1e9 / static_cast<double>(duration());
}

std::string Statistics::fields_of(const SpanStatistics& span, const SlowSpan& instance) {
  if (name_of(span).kind == SpanKind::function) {
    return "";
  }
  const reader::CursorSettings settings{.traces = source_.traces.get(),
                                        .range = {instance.begin, instance.begin},
                                        .window_bytes = std::size_t{64} << 10};
  reader::StreamCursor cursor(*instance.stream, settings);
  TextBuffer text;
  for (auto item = cursor.advance(); item != decltype(item)::end; item = cursor.advance()) {
    if (item == decltype(item)::gap) {
      continue;
    }
    const reader::Event& event = cursor.event();
    const SpanRole role = spans.role_of(*event.type);
    if (role.edge == SpanRole::Edge::begin && role.name == span.name &&
        &threads.of(event) == instance.thread) {
      append_payload_text(text, event, kMostFieldText);
      break;
    }
  }
  return std::string(text.view());
}

}  // namespace ringtail::reading
