#include "actors/trigger/event_watch.hpp"

#include <algorithm>

#include "actors/trigger/captures.hpp"
#include "protocol/os/system.hpp"

namespace ringtail::actors {
namespace {

class EventWatch : public Watch {
 public:
  EventWatch(const TriggerConfig& trigger, std::uint64_t fired,
             std::shared_ptr<PendingFirings> firings)
      : Watch(trigger.condition,
              std::ranges::count(trigger.actions, ActionKind::notify, &TriggerAction::kind) != 0),
        fired_(fired),
        firings_(std::move(firings)) {
    for (const TriggerAction& action : trigger.actions) {
      if (action.kind == ActionKind::notify) {
        notifying_.push_back(action.rate);
      }
    }
  }

  /// The events that were lost or cannot be read are numbered last.
  sinks::Shortfall settle(Settle /*how*/) override {
    PendingFirings::Batch batch{.times = FiringTimes::at(monotonic_ns())};
    std::uint64_t firing = fired_;
    const Arrivals arrived = take_arrivals([&](const reader::Event& event) {
      if (is_notified(++firing)) {
        describe(event, firing, batch);
      }
    });
    if (arrived.records + arrived.lost != 0) {
      batch.fired = fired_ = std::max(firing, fired_ + arrived.records + arrived.lost);
      firings_->add(batch);
    }
    return {};
  }

 private:
  bool is_notified(std::uint64_t firing) const {
    return std::ranges::any_of(notifying_, [firing](const RatePolicy& policy) {
      return due_until(policy, firing) != due_until(policy, firing - 1);
    });
  }

  void describe(const reader::Event& event, std::uint64_t firing,
                PendingFirings::Batch& batch) const {
    const std::string& name = event.type->name;
    batch.known.push({.firing = firing,
                      .time = event.time,
                      .event = name,
                      .captures = captures_of(event, captures())});
    for (const FieldCapture& capture : captures()) {
      if (find_field(*event.type, capture) == nullptr) {
        batch.warnings.insert(quote(name) + " has no " + quote(capture.descriptor) + " to capture");
      }
    }
  }

  std::vector<RatePolicy> notifying_;
  std::uint64_t fired_;
  std::shared_ptr<PendingFirings> firings_;
};

}  // namespace

std::unique_ptr<Watch> make_event_watch(const TriggerConfig& trigger, std::uint64_t fired,
                                        std::shared_ptr<PendingFirings> firings) {
  return std::make_unique<EventWatch>(trigger, fired, std::move(firings));
}

}  // namespace ringtail::actors
