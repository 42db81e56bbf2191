#pragma once

#include <map>

#include "protocol/messages/replies.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::sinks {

/// Collects packets and metadata until they are taken.
class MemorySink : public Sink {
 public:
  /// What has come since the last call. A trace has its metadata only if that has changed.
  std::vector<FollowedTrace> take();

  Result<> sync_metadata(const Trace& trace) override;
  std::unique_ptr<StreamSink> open(const SinkSpec& spec) override;
  Result<std::string> archive(const std::string& name, const RotationSchedule& schedule) override;
  void remove_trace(const std::string& path) override { traces_.erase(path); }

 private:
  class Stream;
  struct Collected {
    std::string metadata;
    std::map<std::string, std::string> streams;
  };

  std::map<std::string, Collected> traces_;
  /// The versions of the metadata that were taken, and that will be next. A trace that sits out
  /// one `take` is described again, so that neither side has to remember those that have ended.
  std::map<std::string, std::uint64_t> described_;
  std::map<std::string, std::uint64_t> describing_;
};

}  // namespace ringtail::sinks
