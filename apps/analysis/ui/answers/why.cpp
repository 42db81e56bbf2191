// Gives the model's critical path the history of one span again, from the index.

#include "apps/analysis/why/why.hpp"

#include "apps/analysis/model/critical_path.hpp"
#include "apps/analysis/ui/answers/answers.hpp"
#include "apps/analysis/ui/index/state_rows.hpp"

namespace ringtail::analysis::ui {
namespace {

class SpanExplainer {
 public:
  SpanExplainer(const Index& index, const RowPlace& place)
      : index_(index), model_(index.model), place_(place) {
    restore_span();
    find_legs();
  }

  /// Returns how many intervals and samples it has read.
  std::uint64_t explain() {
    std::uint64_t read = 0;
    const Time end = end_of(index_.store, place_);
    for (Time from = begin_of(index_.store, place_); from < end;) {
      const Time until = end_of_slice(from, end);
      history_ = {};
      read += load_history(from, until);
      std::uint64_t steps = kStepsInSlice;
      for (Leg leg : legs_) {
        leg.begin = std::max(leg.begin, index_.origin + from);
        leg.end = std::min(leg.end, index_.origin + until);
        if (leg.begin < leg.end) {
          path_.add(leg, explained_.explanation, steps);
        }
      }
      from = until;
    }
    explained_.explanation.finish();
    return read;
  }

  /// Requires `Index::naming`, like `explain`.
  void find_lines() {
    for (WhyLine& line : why_lines({model_, {index_.recorded}}, explained_)) {
      std::optional<RowPlace> target;
      if (line.amount) {
        target = longest_of(line.amount->cause);
      } else if (line.span) {
        target = span_at(model_.threads.all()[line.span.thread], line.span.begin, line.span.name);
      }
      if (!target && line.task != nullptr) {
        Longest longest;
        find_longest(*line.task, longest_wait_, nullptr, longest);
        target = longest.place;
      }
      lines_.emplace_back(std::move(line), target);
    }
  }

  void write(JsonWriter& json) const {
    json.open('{').key("parts").open('{');
    using enum Cause::Kind;
    for (const Cause::Kind kind : {running, runnable, sleeping, disk, queued, unknown}) {
      json.member(kind_name(kind), explained_.explanation.causes.time(kind));
    }
    json.close('}').key("lines").open('[');
    for (const auto& [line, target] : lines_) {
      json.open('{').member("text", line.text);
      if (line.amount) {
        json.member("label", line.label).member("time", line.amount->time);
        json.member("state", kind_name(line.amount->cause.kind));
      }
      if (target) {
        write_row(json.key("target"), index_, *target);
      }
      json.close('}');
    }
    json.close(']').close('}');
  }

 private:
  /// A long span's history is taken a slice at a time, as `why` forgets it.
  static constexpr std::size_t kRowsInSlice = 500'000;
  static constexpr std::uint64_t kStepsInSlice = 4 * kRowsInSlice;

  struct Longest {
    std::optional<RowPlace> place;
    reader::TimeRange time{0, 0};
  };

  Code cell(std::uint32_t column) const {
    return index_.store.cell(*place_.part, column, place_.row);
  }

  void restore_span() {
    const Code flags = cell(kSpanFlags);
    const Code stream = cell(kFirstStream);
    explained_.span = {
        .thread = index_.lanes.all[cell(kOwner)].thread,
        .stream = stream != 0 ? &model_.source.traces->streams()[stream - 1] : nullptr,
        .begin = index_.origin + begin_of(index_.store, place_),
        .end = index_.origin + end_of(index_.store, place_),
        .name = index_.names[cell(kName)].span_name,
        .nests = (flags & kNests) != 0,
        .overlaps_loss = (flags & kOverlapsLoss) != 0};
    explained_.has_pieces = (flags & kHasWork) != 0;
    explained_.has_moved =
        (flags & kHasMoved) != 0 ||
        ((flags & (kHasWork | kNests)) == 0 && index_.courses[explained_.span.name].has_moved);
  }

  void find_legs() {
    const Span& span = explained_.span;
    const Code flags = cell(kSpanFlags);
    const Task* last = cell(kLastTask) != 0 ? &model_.tasks.all()[cell(kLastTask) - 1] : nullptr;
    if (explained_.has_pieces) {
      pieces_ = pieces_of(index_, place_);
      append_legs(legs_, pieces_, {span.begin, span.end},
                  (flags & kHasAllPieces) != 0 ? Leg{last, 0, 0, true} : Leg{}, model_.tasks);
    } else {
      const bool is_blind = explained_.has_moved || (flags & kIsBlind) != 0;
      legs_.push_back({is_blind ? nullptr : last, span.begin, span.end});
    }
  }

  Matcher history_in(Time begin, Time end) const {
    return {
        index_,
        {.begin = begin, .end = end, .kinds = bit_of(RowKind::state) | bit_of(RowKind::sample)}};
  }

  Time end_of_slice(Time from, Time end) const {
    const Matcher matcher = history_in(from, end);
    std::size_t rows = 0;
    for (const Part* part : matcher.parts()) {
      rows += part->rows;
      if (rows > kRowsInSlice && part->end > from) {
        return std::min(part->end, end);
      }
    }
    return end;
  }

  std::uint64_t load_history(Time begin, Time end) {
    std::vector<std::pair<const Task*, Interval>> intervals;
    std::vector<std::pair<const Task*, Sample>> samples;
    history_in(begin, end).for_each_part([&](const Part& part, const Mask& mask) {
      const StateReader states(index_.store, part, model_.tasks, index_.origin);
      const bool are_samples = index_.shape_of(part).kind == RowKind::sample;
      for_each_row(mask, [&](std::size_t row) {
        if (are_samples) {
          samples.emplace_back(&states.task(row), states.sample(row));
        } else {
          intervals.emplace_back(&states.task(row), states.interval(row));
        }
      });
    });
    std::ranges::sort(intervals, {}, [](const auto& each) { return each.second.begin; });
    std::ranges::sort(samples, {}, [](const auto& each) { return each.second.time; });
    for (const auto& [task, interval] : intervals) {
      history_.add(*task, interval);
    }
    for (const auto& [task, sample] : samples) {
      history_.add(*task, sample);
    }
    return intervals.size() + samples.size();
  }

  /// Of the task's intervals in that time that have the cause, or of all if that is null.
  void find_longest(const Task& task, const reader::TimeRange& time, const Cause* cause,
                    Longest& longest) {
    const Search search{.begin = index_.relative(time.begin),
                        .end = index_.relative(time.end),
                        .kinds = bit_of(RowKind::state),
                        .lane = index_.lanes.find(task)};
    Matcher(index_, search).for_each_part([&](const Part& part, const Mask& mask) {
      const StateReader states(index_.store, part, model_.tasks, index_.origin);
      for_each_row(mask, [&](std::size_t row) {
        const Interval each = states.interval(row);
        const reader::TimeRange inside{std::max(each.begin, time.begin),
                                       std::min(each.end, time.end)};
        if (elapsed(inside.begin, inside.end) > elapsed(longest.time.begin, longest.time.end) &&
            (cause == nullptr || has_cause(each, *cause))) {
          longest = {RowPlace{&part, row}, inside};
        }
      });
    });
  }

  bool has_cause(const Interval& interval, const Cause& cause) {
    const auto state = static_cast<ThreadState>(cause.kind);
    return interval.state == state &&
           (state == ThreadState::running ||
            sites_.cause_of(interval) ==
                sites_.cause_of(Interval{.stack = cause.site, .call = cause.call, .state = state}));
  }

  /// The longest interval with the cause or, for time in a queue, the work that came after it.
  std::optional<RowPlace> longest_of(const Cause& cause) {
    Longest longest;
    for (const Leg& leg : legs_) {
      if (cause.kind != Cause::Kind::queued && !leg.is_queued && leg.task != nullptr) {
        find_longest(*leg.task, {leg.begin, leg.end}, &cause, longest);
      } else if (cause.kind == Cause::Kind::queued && leg.is_queued &&
                 elapsed(leg.begin, leg.end) > elapsed(longest.time.begin, longest.time.end)) {
        const auto next = std::ranges::find(pieces_, leg.end, &Piece::begin);
        longest = {
            next != pieces_.end() ? span_at(*next->thread, next->begin, kNone) : std::nullopt,
            {leg.begin, leg.end}};
      }
    }
    longest_wait_ = longest.time;
    return longest.place;
  }

  /// `name` is the model's, or `kNone` for any.
  std::optional<RowPlace> span_at(const Thread& thread, Time begin, std::uint32_t name) const {
    const Time time = index_.relative(begin);
    const Search search{.begin = time,
                        .end = time,
                        .kinds = bit_of(RowKind::span) | bit_of(RowKind::unfinished),
                        .owner = index_.lanes.find(thread)};
    std::optional<RowPlace> found;
    Matcher(index_, search).for_each_part([&](const Part& part, const Mask& mask) {
      for_each_row(mask, [&](std::size_t row) {
        if (begin_of(index_.store, {&part, row}) == time &&
            (name == kNone ||
             index_.names[index_.store.cell(part, kName, row)].span_name == name)) {
          found = RowPlace{&part, row};
        }
      });
    });
    return found;
  }

  const Index& index_;
  Model& model_;
  RowPlace place_;
  ExplainedSpan explained_;
  std::vector<Piece> pieces_;
  std::vector<Leg> legs_;
  History history_;
  CriticalPath path_{history_, model_.stacks};
  Sites sites_{model_.stacks};
  /// Of the cause of the last line that had one, which the lines below that explain.
  reader::TimeRange longest_wait_{0, 0};
  std::vector<std::pair<WhyLine, std::optional<RowPlace>>> lines_;
};

}  // namespace

std::vector<Piece> pieces_of(const Index& index, const RowPlace& request) {
  const Store& store = index.store;
  const auto own = [&](std::uint32_t column) {
    return store.cell(*request.part, column, request.row);
  };
  std::vector<Piece> pieces;
  if ((own(kSpanFlags) & kHasWork) == 0) {
    return pieces;
  }
  const Search search{.begin = begin_of(store, request),
                      .end = end_of(store, request),
                      .kinds = bit_of(RowKind::piece),
                      .flow = own(kFlow)};
  Matcher(index, search).for_each_part([&](const Part& part, const Mask& mask) {
    for_each_row(mask, [&](std::size_t row) {
      // Requests with one id each have the pieces.
      if (store.cell(part, kRequestBegin, row) == own(kTime) &&
          store.cell(part, kName, row) == own(kName)) {
        pieces.push_back({index.lanes.all[store.cell(part, kOwner, row)].thread,
                          index.origin + begin_of(store, {&part, row}),
                          index.origin + end_of(store, {&part, row}),
                          (store.cell(part, kSpanFlags, row) & kNests) != 0});
      }
    });
  });
  std::ranges::sort(pieces, {},
                    [](const Piece& piece) { return std::pair(piece.begin, ~piece.end); });
  return pieces;
}

std::uint64_t write_why(JsonWriter& json, const Index& index, const RowPlace& span) {
  SpanExplainer explainer(index, span);
  std::unique_lock lock(index.naming);
  const std::uint64_t read = explainer.explain();
  explainer.find_lines();
  lock.unlock();
  explainer.write(json);
  return read;
}

}  // namespace ringtail::analysis::ui
