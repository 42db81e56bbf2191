#include "apps/analysis/model/span_times.hpp"

#include <algorithm>

#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {

class SpanTimes::Gatherer final : public Listener {
 public:
  static constexpr bool kWantsEvents = false;
  static constexpr bool kWantsStates = true;

  Gatherer(Model& model, SpanTimes& times, std::size_t most)
      : model_(model), times_(times), most_(most) {}

  void ended(const Span& span, const reader::Event* event, const Work* work) override {
    const bool is_own =
        span.kind == SpanKind::span && model_.span_roles.names()[span.name].text != kWorkForSpan;
    if (!span.is_measured() || (!is_own && model_.source.options.patterns.empty())) {
      return;
    }
    ++times_.span_count;
    bool is_placed = true;
    if (work != nullptr) {
      is_placed = work->pieces.size() >= work->piece_count;
      for (const Piece& piece : work->pieces) {
        is_placed &= piece.nests && add(*piece.thread, std::max(piece.begin, span.begin),
                                        std::min(piece.end, span.end));
      }
    } else {
      is_placed =
          &model_.threads.of(*event) == span.thread && add(*span.thread, span.begin, span.end);
    }
    times_.unplaced_count += is_placed ? 0 : 1;
  }

 private:
  bool add(const Thread& thread, Time begin, Time end) {
    const Task* task = thread.tid != kUnknownId ? model_.tasks.of(thread) : nullptr;
    begin = std::max(begin, times_.window.begin);
    end = std::min(end, times_.window.end);
    if (task != nullptr && begin < end) {
      times_.stretches_.push_back({task->index, begin, end});
    }
    if (times_.stretches_.size() >= most_) {
      make_room();
    }
    return task != nullptr;
  }

  void make_room() {
    times_.merge();
    std::vector<Stretch>& all = times_.stretches_;
    if (all.size() > most_ / 2) {
      const auto middle = all.begin() + static_cast<std::ptrdiff_t>(most_ / 2);
      std::ranges::nth_element(all, middle, {}, &Stretch::begin);
      times_.window.end = std::max(middle->begin, times_.window.begin + 1);
      std::erase_if(all, [&](const Stretch& each) { return each.begin >= times_.window.end; });
    }
  }

  Model& model_;
  SpanTimes& times_;
  std::size_t most_;
};

SpanTimes SpanTimes::read(Model& model, reader::TimeRange wanted, std::size_t most) {
  SpanTimes times;
  times.window = wanted;
  Gatherer gatherer(model, times, most);
  model.read(gatherer);
  times.merge();
  return times;
}

void SpanTimes::merge() {
  std::ranges::sort(stretches_);
  std::size_t count = 0;
  for (const Stretch& next : stretches_) {
    if (Stretch* last = count > 0 ? &stretches_[count - 1] : nullptr;
        last != nullptr && last->task == next.task && next.begin <= last->end) {
      last->end = std::max(last->end, next.end);
    } else {
      stretches_[count++] = next;
    }
  }
  stretches_.resize(count);
}

std::uint64_t SpanTimes::overlap(const Task& task, Time begin, Time end) const {
  end = std::min(end, window.end);
  std::uint64_t sum = 0;
  for (auto next = std::ranges::upper_bound(
           stretches_, std::pair(task.index, begin), {},
           [](const Stretch& each) { return std::pair(each.task, each.end); });
       next != stretches_.end() && next->task == task.index && next->begin < end; ++next) {
    sum += elapsed(std::max(begin, next->begin), std::min(end, next->end));
  }
  return sum;
}

}  // namespace ringtail::analysis
