#include "actors/model/event_watch.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "actors/model/captures.hpp"

namespace ringtail::actors {
namespace {

class EventWatch : public drain::Output {
 public:
  EventWatch(const TriggerConfig& trigger, std::uint64_t fired,
             std::shared_ptr<Sightings> sightings)
      : site_(trigger.condition.syscall_site), fired_(fired), sightings_(std::move(sightings)) {
    for (const std::string& descriptor : trigger.condition.captures) {
      parse_capture(descriptor).map([this](const FieldCapture& one) { captures_.push_back(one); });
    }
    for (const TriggerAction& action : trigger.actions) {
      if (action.kind == ActionKind::notify) {
        notifying_.push_back(action.rate);
      }
    }
  }

  Result<> sync_metadata(const drain::Trace& /*trace*/) override { return {}; }

  std::unique_ptr<drain::PacketSink> open(const drain::SinkSpec& spec) override {
    return std::make_unique<Sink>(*this, spec.trace);
  }

  Result<std::string> archive(const std::string& /*name*/,
                              const RotationSchedule& /*schedule*/) override {
    return fail(ErrorCode::unsupported, "a trigger keeps no trace");
  }

  void remove_trace(const std::string& /*path*/) override {}

  drain::Shortfall settle(Settle /*how*/) override {
    Sightings::Seen seen;
    const std::uint64_t before = fired_;
    number_decoded(seen);
    packets_.clear();
    fired_ += std::exchange(undecoded_, 0);
    if (fired_ != before) {
      seen.fired = fired_;
      sightings_->add(seen);
    }
    return {};
  }

 private:
  class Sink : public drain::PacketSink {
   public:
    Sink(EventWatch& watch, std::shared_ptr<const drain::Trace> trace)
        : watch_(watch), trace_(std::move(trace)) {}

    Result<> append(PacketHeader header, std::string_view bytes, std::uint64_t records) override {
      // After a restart the stream goes on, and the earlier daemon has counted its loss so far.
      const std::uint64_t lost = header.events_discarded;
      watch_.undecoded_ += lost - std::min(lost, lost_.value_or(lost));
      lost_ = lost;
      watch_.take(*trace_, header, bytes, records);
      return {};
    }

    void caught_up(const PacketHeader& header) override {
      lost_ = std::uint64_t{header.events_discarded};
    }

    Result<> remove() override { return {}; }

   private:
    EventWatch& watch_;
    std::shared_ptr<const drain::Trace> trace_;
    std::optional<std::uint64_t> lost_;
  };

  struct Described {
    std::uint64_t version = 0;
    std::shared_ptr<const reader::Metadata> metadata;
  };

  void take(const drain::Trace& trace, const PacketHeader& header, std::string_view bytes,
            std::uint64_t records) {
    std::uint64_t decoded = 0;
    if (records != 0 && (!notifying_.empty() || site_ != SyscallSite::entry_and_exit)) {
      Described& described = traces_[trace.path()];
      if (const std::uint64_t now = trace.version(); std::exchange(described.version, now) != now) {
        described.metadata = reader::parse_metadata(trace.metadata()).value_or(nullptr);
      }
      if (described.metadata) {
        decoded = packets_.emplace_back(described.metadata, header, bytes).records().size();
      }
    }
    undecoded_ += records - std::min(records, decoded);
  }

  bool is_at_site(const std::string& event) const {
    return site_ == SyscallSite::entry_and_exit ||
           event.starts_with(site_ == SyscallSite::entry ? "syscall_entry_" : "syscall_exit_");
  }

  bool is_notified(std::uint64_t firing) const {
    return std::ranges::any_of(notifying_, [firing](const RatePolicy& policy) {
      return due_until(policy, firing) != due_until(policy, firing - 1);
    });
  }

  /// In order of time, since a thread may have moved from one CPU's ring to another's.
  void number_decoded(Sightings::Seen& seen) {
    std::vector<std::tuple<std::int64_t, std::size_t, const PacketRecords::Record*>> order;
    for (std::size_t packet = 0; packet < packets_.size(); ++packet) {
      for (const PacketRecords::Record& record : packets_[packet].records()) {
        if (is_at_site(record.type->name)) {
          order.emplace_back(record.time, packet, &record);
        }
      }
    }
    std::ranges::sort(order);
    for (const auto& [time, packet, record] : order) {
      if (!is_notified(++fired_)) {
        continue;
      }
      seen.known.push({.firing = fired_,
                       .time = time,
                       .event = record->type->name,
                       .captures = packets_[packet].capture(*record, captures_)});
      for (const FieldCapture& capture : captures_) {
        if (find_field(*record->type, capture) == nullptr) {
          seen.warnings.insert(quote(record->type->name) + " has no " + quote(capture.descriptor) +
                               " to capture");
        }
      }
    }
  }

  SyscallSite site_;
  std::vector<FieldCapture> captures_;
  std::vector<RatePolicy> notifying_;
  std::uint64_t fired_;
  std::shared_ptr<Sightings> sightings_;
  std::map<std::string, Described> traces_;
  /// Since the last report.
  std::vector<PacketRecords> packets_;
  std::uint64_t undecoded_ = 0;
};

}  // namespace

void Sightings::add(const Seen& more) {
  constexpr std::size_t kMostWarnings = 8;
  const std::scoped_lock lock(mutex_);
  seen_.fired = more.fired;
  for (const Notification& notification : more.known.items()) {
    seen_.known.push(notification);
  }
  for (const std::string& warning : more.warnings) {
    if (seen_.warnings.size() < kMostWarnings) {
      seen_.warnings.insert(warning);
    }
  }
  if (!std::exchange(has_woken_, true)) {
    wake_();
  }
}

Sightings::Seen Sightings::take() {
  const std::scoped_lock lock(mutex_);
  has_woken_ = false;
  return {seen_.fired, std::exchange(seen_.known, {}), seen_.warnings};
}

std::unique_ptr<drain::Output> make_event_watch(const TriggerConfig& trigger, std::uint64_t fired,
                                                std::shared_ptr<Sightings> sightings) {
  return std::make_unique<EventWatch>(trigger, fired, std::move(sightings));
}

}  // namespace ringtail::actors
