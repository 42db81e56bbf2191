#pragma once

#include <map>

#include "shm/sinks/files/archives.hpp"
#include "shm/sinks/files/disk_reserve.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::sinks {

/// Writes traces below a directory.
class FileSink : public Sink {
 public:
  explicit FileSink(std::string directory, KeepFree keep_free = {})
      : directory_(std::move(directory)), keep_free_(keep_free), archives_(directory_) {}

  /// Takes over from an earlier writer, whose unfinished rotation it completes.
  Archives::Present resume() { return archives_.resume(); }

  Result<> sync_metadata(const Trace& trace) override;
  std::unique_ptr<StreamSink> open(const SinkSpec& spec) override;
  Result<std::string> archive(const std::string& name, const RotationSchedule& schedule) override;
  void remove_trace(const std::string& path) override;
  void forget_trace(const std::string& path) override { described_.erase(path); }
  void set_active(bool active) override;
  void seal() override;
  void unseal() override;
  Shortfall settle(Settle how) override;

 private:
  std::string directory_;
  KeepFree keep_free_;
  bool has_begun_a_trace_ = false;
  Archives archives_;
  /// The version of each trace's metadata that the chunk has, by the trace's path.
  std::map<std::string, std::uint64_t> described_;
  bool active_ = false;
  /// Of the last try to seal the traces.
  Result<> sealed_;
};

/// Makes the directories of the trace at `path`, and replaces its metadata in one step.
Result<> write_metadata(const std::string& path, std::string_view text);

}  // namespace ringtail::sinks
