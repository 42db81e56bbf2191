#include "shm/sinks/memory/memory_sink.hpp"

namespace ringtail::drain {

class MemoryOutput::Sink : public PacketSink {
 public:
  Sink(MemoryOutput& output, const SinkSpec& spec)
      : output_(output), path_(spec.trace->path()), name_(spec.name) {}

  Result<> append(PacketHeader header, std::string_view bytes, std::uint64_t /*records*/) override {
    header.content_bits = header.packet_bits = (sizeof header + bytes.size()) * 8;
    output_.traces_[path_]
        .streams[name_]
        .append(reinterpret_cast<const char*>(&header), sizeof header)
        .append(bytes);
    return {};
  }

  Result<> remove() override {
    output_.traces_[path_].streams.erase(name_);
    return {};
  }

 private:
  MemoryOutput& output_;
  std::string path_;
  std::string name_;
};

std::vector<FollowedTrace> MemoryOutput::take() {
  std::vector<FollowedTrace> taken;
  for (auto& [path, collected] : traces_) {
    FollowedTrace& trace = taken.emplace_back(FollowedTrace{path, std::move(collected.metadata)});
    for (auto& [name, packets] : collected.streams) {
      trace.streams.push_back({name, std::move(packets)});
    }
  }
  traces_.clear();
  described_ = std::exchange(describing_, {});
  return taken;
}

Result<> MemoryOutput::sync_metadata(const Trace& trace) {
  const std::uint64_t version = trace.version();
  Collected& collected = traces_[trace.path()];
  if (std::exchange(described_[trace.path()], version) != version) {
    collected.metadata = trace.metadata();
  }
  describing_[trace.path()] = version;
  return {};
}

std::unique_ptr<PacketSink> MemoryOutput::open(const SinkSpec& spec) {
  return std::make_unique<Sink>(*this, spec);
}

Result<std::string> MemoryOutput::archive(const std::string& /*name*/,
                                          const RotationSchedule& /*schedule*/) {
  return fail(ErrorCode::unsupported, "packets in memory have no archives");
}

}  // namespace ringtail::drain
