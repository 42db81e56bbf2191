#include "apps/analysis/ui/answers/answers.hpp"
#include "apps/analysis/ui/index/state_rows.hpp"

namespace ringtail::analysis::ui {
namespace {

void write_marks(JsonWriter& json, const Index& index, const View& view,
                 const std::vector<bool>& shown) {
  const Store& store = index.store;
  Bins bins = Bins::covering(view.begin, view.end, view.width);
  // A row that begins in the last bin may end after it.
  bins.count += 2;
  MarkJoiner joiner(bins);
  std::vector<std::uint8_t> is_shown;
  is_shown.reserve(index.lanes.tracks.size());
  for (const Track& track : index.lanes.tracks) {
    is_shown.push_back(shown[track.lane] ? 1 : 0);
  }
  const auto add = [&](const Mark& mark) {
    if (mark.end >= view.begin && mark.begin <= view.end && is_shown[mark.track] != 0) {
      joiner.add(mark);
    }
  };
  const bool shows_any = std::ranges::count(is_shown, 1) > 0;
  const auto is_in_view = [&](const Part& part) {
    return shows_any && part.overlaps(view.begin, view.end) && is_drawn(index.shape_of(part).kind);
  };
  for (const Segment& segment : store.segments) {
    const auto parts = std::span(store.parts).subspan(segment.first_part, segment.part_count);
    if (segment.mark_count > 0 && segment.shift <= bins.shift &&
        std::ranges::any_of(parts, is_in_view)) {
      std::ranges::for_each(store.marks(segment), add);
      continue;
    }
    for (const Part& part : parts) {
      if (!is_in_view(part)) {
        continue;
      }
      const Cells times = store.cells(part, kTime);
      const Cells durations = store.cells(part, kDuration);
      const Cells tracks = store.cells(part, kTrack);
      const Cells names = store.cells(part, kName);
      for (std::size_t row = 0; row < part.rows; ++row) {
        add({signed_of(times[row]), signed_of(times[row] + durations[row]), durations[row], 1,
             static_cast<std::uint32_t>(tracks[row]), static_cast<std::uint32_t>(names[row])});
      }
    }
  }
  json.key("marks").open('[');
  for (const Mark& mark : joiner.finish()) {
    const Track& track = index.lanes.tracks[mark.track];
    json.value(track.lane).value(track.row).value(mark.name).value(mark.begin);
    json.value(mark.end - mark.begin).value(mark.count).value(mark.busy);
  }
  json.close(']');
}

std::vector<std::uint64_t> count_events(const Index& index, const Bins& bins) {
  const reader::TimeRange& range = index.model.source.range;
  const Time begin = std::max(bins.start(0), index.relative(range.begin));
  const Time end = std::min(bins.start(bins.size()) - 1, index.relative(range.end));
  std::vector<std::uint64_t> counts(bins.size());
  const auto count = [&](Time time) { counts[bins.of(time)] += time >= begin && time <= end; };
  for (const Part& part : index.store.parts) {
    if (const Shape& shape = index.shape_of(part);
        has_fields(shape.kind) && part.overlaps(begin, end)) {
      const Cells times = index.store.cells(part, kTime);
      const Cells durations = index.store.cells(part, kDuration);
      for (std::size_t row = 0; row < part.rows && shape.first != nullptr; ++row) {
        count(signed_of(times[row]));
      }
      for (std::size_t row = 0; row < part.rows && shape.last != nullptr; ++row) {
        count(signed_of(times[row] + durations[row]));
      }
    }
  }
  return counts;
}

/// Its bins depend on the time in view alone, so that a window's size does not change the peak.
void write_rate(JsonWriter& json, const Index& index, const View& view, std::uint64_t most) {
  const Bins bins = Bins::covering(view.begin, view.end, most);
  const std::optional<std::vector<std::uint64_t>> known = index.rate.in(bins);
  json.key("rate").open('{').member("begin", bins.start(0)).member("step", bins.length());
  json.key("counts").open('[');
  for (const std::uint64_t count : known ? *known : count_events(index, bins)) {
    json.value(count);
  }
  json.close(']').close('}');
}

void write_losses(JsonWriter& json, const Index& index, const View& view, std::size_t most) {
  const auto is_in_view = [&](const Loss& loss) {
    return loss.end >= view.begin && loss.begin <= view.end;
  };
  const bool are_many = std::cmp_greater(std::ranges::count_if(index.losses, is_in_view), most);
  const Bins bins = Bins::covering(view.begin, view.end, most);
  std::vector<Loss> joined;
  for (const Loss& loss : index.losses) {
    if (!is_in_view(loss)) {
      continue;
    }
    if (!are_many || joined.empty() || bins.of(loss.begin) != bins.of(joined.back().begin)) {
      joined.push_back({loss.begin, loss.end});
    }
    Loss& sum = joined.back();
    sum.end = std::max(sum.end, loss.end);
    sum.lost.events += loss.lost.events;
    sum.lost.packets += loss.lost.packets;
    sum.lost.earlier_events += loss.lost.earlier_events;
  }
  json.key("losses").open('[');
  for (const auto& [begin, end, lost] : joined) {
    json.open('{').member("begin", begin).member("end", end).member("events", lost.events);
    json.member("packets", lost.packets).member("earlier", lost.earlier_events).close('}');
  }
  json.close(']');
}

/// The waits that a thread ended and that are wide enough to tell which one an arrow means.
void write_wakes(JsonWriter& json, const Index& index, const View& view,
                 const std::vector<bool>& shown) {
  constexpr std::uint64_t kLeastPixels = 12;
  const Store& store = index.store;
  const std::uint64_t shortest = elapsed(view.begin, view.end) / view.width * kLeastPixels;
  json.key("wakes").open('[');
  for (const Part& part : store.parts) {
    if (index.shape_of(part).kind != RowKind::state || !part.overlaps(view.begin, view.end) ||
        part.columns[kDuration].most < shortest) {
      continue;
    }
    const StateReader states(store, part, index.model.tasks, 0);
    const Mask waits = rows_between(store, part, kDuration, shortest, UINT64_MAX) &
                       rows_between(store, part, kOther, 1, UINT64_MAX);
    for_each_row(waits, [&](std::size_t row) {
      const Interval wait = states.interval(row);
      const std::uint32_t waker = index.lanes.find(*wait.other);
      const std::uint32_t woken = index.lanes.find(states.task(row));
      if (is_blocked(wait.state) && wait.end >= view.begin && wait.end <= view.end &&
          waker != kNone && (shown[waker] || shown[woken])) {
        json.value(waker).value(woken).value(wait.begin).value(wait.end);
      }
    });
  }
  json.close(']');
}

}  // namespace

void write_picture(JsonWriter& json, const Index& index, const View& view,
                   const std::vector<bool>& shown, const PictureDetail& detail) {
  json.open('{');
  write_marks(json, index, view, shown);
  write_rate(json, index, view, detail.rate_bins);
  write_losses(json, index, view, detail.losses);
  write_wakes(json, index, view, shown);
  json.close('}');
}

}  // namespace ringtail::analysis::ui
