#include "actors/trigger/event_watch.hpp"

#include <algorithm>
#include <map>

#include "actors/trigger/captures.hpp"
#include "protocol/ctf/reader/trace_reader.hpp"

namespace ringtail::actors {
namespace {

class EventWatch : public sinks::Sink {
 public:
  EventWatch(const TriggerConfig& trigger, std::uint64_t fired,
             std::shared_ptr<PendingFirings> firings)
      : fired_(fired), firings_(std::move(firings)) {
    for (const std::string& descriptor : trigger.condition.captures) {
      parse_capture(descriptor).map([this](const FieldCapture& one) { captures_.push_back(one); });
    }
    for (const TriggerAction& action : trigger.actions) {
      if (action.kind == ActionKind::notify) {
        notifying_.push_back(action.rate);
      }
    }
  }

  Result<> sync_metadata(const sinks::Trace& /*trace*/) override { return {}; }

  std::unique_ptr<sinks::StreamSink> open(const sinks::SinkSpec& spec) override {
    return std::make_unique<Stream>(*this, spec);
  }

  Result<std::string> archive(const std::string& /*name*/,
                              const RotationSchedule& /*schedule*/) override {
    return fail(ErrorCode::unsupported, "a trigger keeps no trace");
  }

  void remove_trace(const std::string& /*path*/) override {}

  sinks::Shortfall settle(Settle /*how*/) override {
    PendingFirings::Batch batch;
    if (happened_ != 0) {
      describe_firings(batch);
      batch.fired = fired_ += std::exchange(happened_, 0);
      firings_->add(batch);
    }
    return {};
  }

 private:
  class Stream : public sinks::StreamSink {
   public:
    Stream(EventWatch& watch, const sinks::SinkSpec& spec)
        : watch_(watch), trace_(spec.trace), lost_(spec.stated_loss) {}

    Result<> append(PacketHeader header, std::string_view bytes, std::uint64_t records) override {
      const std::uint64_t lost = header.events_discarded;
      watch_.happened_ += records + lost - std::min(lost, lost_);
      lost_ = lost;
      if (records != 0 && !watch_.notifying_.empty()) {
        watch_.keep(*trace_, header, bytes);
      }
      return {};
    }

    Result<> remove() override { return {}; }

   private:
    EventWatch& watch_;
    std::shared_ptr<const sinks::Trace> trace_;
    std::uint64_t lost_;
  };

  struct Watched {
    std::uint64_t version = 0;
    std::shared_ptr<reader::Metadata> metadata;
    /// Since the last report. They are copies, since a program can change what is in its ring.
    std::vector<std::string> packets;
  };

  void keep(const sinks::Trace& trace, PacketHeader header, std::string_view untrusted) {
    Watched& watched = traces_[trace.path()];
    if (const std::uint64_t now = trace.version(); std::exchange(watched.version, now) != now) {
      watched.metadata = reader::prepare_metadata(trace.schema()).value_or(nullptr);
    }
    if (watched.metadata) {
      header.content_bits = header.packet_bits = (sizeof header + untrusted.size()) * 8;
      watched.packets.emplace_back(reinterpret_cast<const char*>(&header), sizeof header)
          .append(untrusted);
    }
  }

  bool is_notified(std::uint64_t firing) const {
    return std::ranges::any_of(notifying_, [firing](const RatePolicy& policy) {
      return due_until(policy, firing) != due_until(policy, firing - 1);
    });
  }

  /// In order of time, since a thread may have moved from one CPU's ring to another's. The events
  /// that were lost or cannot be read come last.
  void describe_firings(PendingFirings::Batch& batch) {
    reader::TraceSet kept;
    for (const auto& [path, watched] : traces_) {
      std::vector<reader::StreamFile> files;
      files.reserve(watched.packets.size());
      for (const std::string& packet : watched.packets) {
        files.push_back({.size = packet.size(), .memory = packet.data()});
      }
      if (watched.metadata && !files.empty()) {
        kept.add(watched.metadata, std::move(files));
      }
    }
    reader::TraceReader events(kept);
    const reader::Event* event = nullptr;
    for (std::uint64_t firing = fired_ + 1;
         firing <= fired_ + happened_ && (event = events.next()) != nullptr; ++firing) {
      if (is_notified(firing)) {
        describe(*event, firing, batch);
      }
    }
    for (auto& [path, watched] : traces_) {
      watched.packets.clear();
    }
  }

  void describe(const reader::Event& event, std::uint64_t firing,
                PendingFirings::Batch& batch) const {
    const std::string& name = event.type->name;
    batch.known.push({.firing = firing,
                      .time = event.time,
                      .event = name,
                      .captures = captures_of(event, captures_)});
    for (const FieldCapture& capture : captures_) {
      if (find_field(*event.type, capture) == nullptr) {
        batch.warnings.insert(quote(name) + " has no " + quote(capture.descriptor) + " to capture");
      }
    }
  }

  std::vector<FieldCapture> captures_;
  std::vector<RatePolicy> notifying_;
  std::uint64_t fired_;
  std::shared_ptr<PendingFirings> firings_;
  std::map<std::string, Watched> traces_;
  /// Since the last report.
  std::uint64_t happened_ = 0;
};

}  // namespace

void PendingFirings::add(const Batch& more) {
  constexpr std::size_t kMostWarnings = 8;
  const std::scoped_lock lock(mutex_);
  batch_.fired = more.fired;
  for (const Notification& notification : more.known.items()) {
    batch_.known.push(notification);
  }
  for (const std::string& warning : more.warnings) {
    if (batch_.warnings.size() < kMostWarnings) {
      batch_.warnings.insert(warning);
    }
  }
  if (!std::exchange(has_woken_, true)) {
    wake_();
  }
}

PendingFirings::Batch PendingFirings::take() {
  const std::scoped_lock lock(mutex_);
  has_woken_ = false;
  return {batch_.fired, std::exchange(batch_.known, {}), batch_.warnings};
}

std::unique_ptr<sinks::Sink> make_event_watch(const TriggerConfig& trigger, std::uint64_t fired,
                                              std::shared_ptr<PendingFirings> firings) {
  return std::make_unique<EventWatch>(trigger, fired, std::move(firings));
}

}  // namespace ringtail::actors
