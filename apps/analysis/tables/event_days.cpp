#include "apps/analysis/tables/event_days.hpp"

namespace ringtail::analysis {

std::map<std::pair<Day, std::string>, EventTally> tally_by_day(SharedSource& shared,
                                                               const Slice& slice) {
  std::map<std::pair<Day, std::string>, EventTally> tallies;
  // By class, for the day of its last event.
  std::vector<std::pair<Day, EventTally*>> latest(shared.source.traces->event_classes().size());
  for_each_event(shared, {slice}, [&](const reader::Event& event) {
    auto& [day, tally] = latest[event.type->index];
    if (tally == nullptr || day != day_of(event.time)) [[unlikely]] {
      day = day_of(event.time);
      tally = &tallies[{day, event.type->name}];
    }
    tally->add({{event.time, event.time}, 1});
  });
  return tallies;
}

}  // namespace ringtail::analysis
