#include "actors/trigger/watch.hpp"

namespace ringtail::actors {

void PendingFirings::add(const Batch& more) {
  constexpr std::size_t kMostWarnings = 8;
  const std::scoped_lock lock(mutex_);
  batch_.fired = more.fired;
  batch_.times.add(more.times);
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
  return {batch_.fired, std::exchange(batch_.known, {}), std::exchange(batch_.times, {}),
          batch_.warnings};
}

class Watch::Stream : public sinks::StreamSink {
 public:
  Stream(Watch& watch, const sinks::SinkSpec& spec)
      : watch_(watch), trace_(spec.trace), lost_(spec.stated_loss) {}

  Result<> append(PacketHeader header, std::string_view bytes, std::uint64_t records) override {
    const std::uint64_t lost = header.events_discarded;
    watch_.arrivals_.records += records;
    watch_.arrivals_.lost += lost - std::min(lost, std::exchange(lost_, lost));
    if (records != 0 && watch_.decodes_) {
      watch_.keep(*trace_, header, bytes);
    }
    return {};
  }
  Result<> remove() override { return {}; }

 private:
  Watch& watch_;
  std::shared_ptr<const sinks::Trace> trace_;
  std::uint64_t lost_;
};

Watch::Watch(const TriggerCondition& condition, bool decodes) : decodes_(decodes) {
  for (const std::string& descriptor : condition.captures) {
    parse_capture(descriptor).map([this](const FieldCapture& one) { captures_.push_back(one); });
  }
}

std::unique_ptr<sinks::StreamSink> Watch::open(const sinks::SinkSpec& spec) {
  return std::make_unique<Stream>(*this, spec);
}

void Watch::keep(const sinks::Trace& trace, PacketHeader header, std::string_view untrusted) {
  Kept& kept = traces_[trace.path()];
  if (const std::uint64_t now = trace.version(); std::exchange(kept.version, now) != now) {
    kept.metadata = reader::prepare_metadata(trace.schema()).value_or(nullptr);
  }
  if (kept.metadata) {
    header.content_bits = header.packet_bits = (sizeof header + untrusted.size()) * 8;
    kept.packets.emplace_back(reinterpret_cast<const char*>(&header), sizeof header)
        .append(untrusted);
  }
}

Watch::Arrivals Watch::take_arrivals(const std::function<void(const reader::Event&)>& take) {
  reader::TraceSet all;
  for (const auto& [path, kept] : traces_) {
    std::vector<reader::StreamFile> files;
    files.reserve(kept.packets.size());
    for (const std::string& packet : kept.packets) {
      files.push_back({.size = packet.size(), .memory = packet.data()});
    }
    if (kept.metadata && !files.empty()) {
      all.add(kept.metadata, std::move(files));
    }
  }
  reader::TraceReader events(all);
  while (const reader::Event* event = events.next()) {
    take(*event);
  }
  for (auto& [path, kept] : traces_) {
    kept.packets.clear();
  }
  return std::exchange(arrivals_, {});
}

}  // namespace ringtail::actors
