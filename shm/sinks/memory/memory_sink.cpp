#include "shm/sinks/memory/memory_sink.hpp"

namespace ringtail::sinks {

class MemorySink::Stream : public StreamSink {
 public:
  Stream(MemorySink& output, const SinkSpec& spec)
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
  MemorySink& output_;
  std::string path_;
  std::string name_;
};

std::vector<FollowedTrace> MemorySink::take() {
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

Result<> MemorySink::sync_metadata(const Trace& trace) {
  const std::uint64_t version = trace.version();
  Collected& collected = traces_[trace.path()];
  if (std::exchange(described_[trace.path()], version) != version) {
    collected.metadata = trace.metadata();
  }
  describing_[trace.path()] = version;
  return {};
}

std::unique_ptr<StreamSink> MemorySink::open(const SinkSpec& spec) {
  return std::make_unique<Stream>(*this, spec);
}

Result<std::string> MemorySink::archive(const std::string& /*name*/,
                                        const RotationSchedule& /*schedule*/) {
  return fail(ErrorCode::unsupported, "packets in memory have no archives");
}

}  // namespace ringtail::sinks
