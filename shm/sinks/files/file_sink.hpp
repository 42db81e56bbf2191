#pragma once

#include <map>

#include "protocol/os/unique_fd.hpp"
#include "shm/sinks/active_sink.hpp"
#include "shm/sinks/files/archives.hpp"
#include "shm/sinks/files/disk_reserve.hpp"

namespace ringtail::sinks {

/// Writes traces below a directory.
class FileSink : public Sink {
 public:
  explicit FileSink(std::string directory, KeepFree keep_free = {},
                    std::shared_ptr<ChunkObserver> observer = nullptr)
      : directory_(std::move(directory)),
        keep_free_(keep_free),
        observer_(std::move(observer)),
        archives_(directory_) {}

  /// Tells readers and other writers that the directory is being written, until the sink ends.
  void mark();
  /// Takes over from an earlier writer, whose unfinished rotation it completes.
  Archives::Present resume() { return archives_.resume(); }

  Result<> sync_metadata(const Trace& trace) override;
  std::unique_ptr<StreamSink> open(const SinkSpec& spec) override;
  Result<std::string> archive(const std::string& name, const RotationSchedule& schedule) override;
  std::optional<std::vector<std::string>> traces_below(const std::string& folder) override;
  std::string location() const override { return directory_; }
  void remove_trace(const std::string& path) override;
  void forget_trace(const std::string& path) override { described_.erase(path); }
  void set_active(bool active) override;
  void seal() override;
  void unseal() override;
  Shortfall settle(Settle how) override;

 private:
  std::string directory_;
  KeepFree keep_free_;
  std::shared_ptr<ChunkObserver> observer_;
  UniqueFd mark_;
  bool has_begun_a_trace_ = false;
  Archives archives_;
  /// The version of each trace's metadata that the chunk has, by the trace's path.
  std::map<std::string, std::uint64_t> described_;
  bool active_ = false;
  /// Of the last try to seal the traces.
  Result<> sealed_;
};

/// A marked FileSink that goes on from what `directory` holds, in chunk `chunk` or a later one.
ActiveSink continue_files(const std::string& directory, KeepFree keep_free, std::uint64_t chunk,
                          std::shared_ptr<ChunkObserver> observer = nullptr);

/// Makes the directories of the trace at `path`, and replaces its metadata in one step.
Result<> write_metadata(const std::string& path, std::string_view text);

}  // namespace ringtail::sinks
