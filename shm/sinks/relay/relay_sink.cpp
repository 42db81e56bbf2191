#include "shm/sinks/relay/relay_sink.hpp"

#include "protocol/os/system.hpp"
#include "shm/sinks/files/file_cycle.hpp"

namespace ringtail::sinks {

class RelaySink::Stream : public StreamSink {
 public:
  Stream(std::shared_ptr<Shared> shared, const SinkSpec& spec)
      : shared_(std::move(shared)),
        name_{spec.trace->path(), spec.name,
              shared_->makes_files ? spec.settings.tracefile_size : 0,
              spec.settings.tracefile_count} {}

  ~Stream() override {
    if (last_) {
      std::ignore = shared_->sender->send(SIZE_MAX, stream::CloseStream{name_});
    }
  }

  Result<> append(PacketHeader header, std::string_view bytes, std::uint64_t records) override {
    header.content_bits = header.packet_bits = (sizeof header + bytes.size()) * 8;
    RINGTAIL_TRY(send(header, bytes, {.records = records}));
    PacketHeader stored = header;
    at_relay_.place(stored, last_, bytes.size());
    at_relay_.add(bytes.size(), records);
    last_ = header;
    return {};
  }

  std::uint64_t take_retired_records() override {
    return std::exchange(at_relay_.retired_records, 0);
  }

  // The relay's files have the same need as the daemon's own; see StreamFiles.
  bool has_no_room_before(std::uint64_t time) const override {
    return name_.file_size != 0 && last_ && last_->sequence != 0 && last_->end_time >= time;
  }

  Result<> restate_loss(std::uint64_t events_discarded) override {
    PacketHeader header = last_.value_or(PacketHeader{});
    header.content_bits = header.packet_bits = sizeof header * 8;
    header.begin_time = header.end_time;
    header.events_discarded = events_discarded;
    return send(header, {}, {.restates_loss = true});
  }

  Result<std::optional<PacketHeader>> resume() override {
    const std::optional<std::uint64_t> sequence = shared_->sender->inherited_sequence(name_);
    return sequence ? std::optional(PacketHeader{.sequence = *sequence}) : std::nullopt;
  }

  Result<> remove() override {
    RINGTAIL_TRY(shared_->sender->send(SIZE_MAX, stream::RemoveStream{name_}));
    return {};
  }

 private:
  Result<> send(const PacketHeader& header, std::string_view bytes, stream::Packet packet) {
    packet.stream = name_;
    packet.stream_class = header.stream_class;
    packet.sequence = header.sequence;
    RINGTAIL_TRY(shared_->sender->send(bytes.empty() ? shared_->small_limit() : shared_->backlog,
                                       std::move(packet), stream::bytes_of(header), bytes,
                                       shared_->traces[name_.trace].metadata));
    return {};
  }

  std::shared_ptr<Shared> shared_;
  stream::StreamName name_;
  FileCycle at_relay_{name_.file_size, name_.file_count};
  std::optional<PacketHeader> last_;
};

RelaySink::RelaySink(std::unique_ptr<Sender> sender, Options options)
    : shared_(std::make_shared<Shared>(
          Shared{std::move(sender), options.backlog, options.makes_files})),
      live_period_ns_(options.live_timer_us * 1000) {}

Result<> RelaySink::sync_metadata(const Trace& trace) {
  Described& described = shared_->traces[trace.path()];
  if (const std::uint64_t version = trace.version(); version != described.version) {
    RINGTAIL_LET(parcel, shared_->sender->send(shared_->small_limit(),
                                               stream::Metadata{trace.path()}, trace.metadata()));
    described.version = version;
    described.metadata = std::move(parcel);
  }
  return {};
}

std::unique_ptr<StreamSink> RelaySink::open(const SinkSpec& spec) {
  return std::make_unique<Stream>(shared_, spec);
}

Result<std::string> RelaySink::archive(const std::string& name, const RotationSchedule& schedule) {
  RINGTAIL_TRY(
      shared_->sender->send(shared_->small_limit(), stream::Archive{name, schedule, flaw()}));
  shared_->traces.clear();
  return shared_->sender->location_of(name);
}

void RelaySink::remove_trace(const std::string& path) {
  std::ignore = shared_->sender->send(SIZE_MAX, stream::RemoveTrace{path});
  forget_trace(path);
}

void RelaySink::remove_empty_trace(const std::string& path) {
  std::ignore =
      shared_->sender->send(SIZE_MAX, stream::RemoveTrace{.trace = path, .is_empty = true});
}

void RelaySink::set_active(bool active) {
  if (active != std::exchange(active_, active)) {
    next_pulse_ = pending_watermark_ = 0;
    shared_->sender->set_active(active);
  }
  if (active && std::exchange(is_sealed_, false)) {
    std::ignore = shared_->sender->send(SIZE_MAX, stream::Watermark{});
  }
}

void RelaySink::seal() {
  if (shared_->makes_files || live_period_ns_ != 0) {
    is_sealed_ = true;
    std::ignore = shared_->sender->send(SIZE_MAX, stream::Watermark{monotonic_ns(), true, flaw()});
  }
}

std::uint64_t RelaySink::service(std::uint64_t now, const std::function<void()>& flush_rings) {
  // In the pause, writers commit what they have timed, and new buffers reach the drain.
  constexpr std::uint64_t kPauseNs = 1'000'000;
  // The kernel's events reach the rings in batches, up to 100 ms apart.
  constexpr std::uint64_t kKernelLagNs = 300'000'000;
  if (live_period_ns_ == 0) {
    return UINT64_MAX;
  }
  if (now >= next_pulse_ && pending_watermark_ == 0) {
    pending_watermark_ = now;
    next_pulse_ = now + kPauseNs;
  } else if (now >= next_pulse_) {
    flush_rings();
    const std::uint64_t lag = shared_->traces.contains("kernel") ? kKernelLagNs : 0;
    std::ignore = shared_->sender->send(SIZE_MAX, stream::Watermark{pending_watermark_ - lag});
    next_pulse_ = std::exchange(pending_watermark_, 0) + live_period_ns_;
  }
  return next_pulse_;
}

std::shared_ptr<Backlog> RelaySink::begin_settling(Settle how) {
  Sender& sender = *shared_->sender;
  if (how == Settle::finish) {
    std::ignore = sender.send(SIZE_MAX, stream::End{flaw()});
  }
  return how == Settle::nothing ? nullptr : sender.flush();
}

Shortfall RelaySink::settle(Settle how) {
  if (how == Settle::finish) {
    shared_->sender->finish();
  }
  return shared_->sender->shortfall();
}

}  // namespace ringtail::sinks
