#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shm/sinks/files/disk_reserve.hpp"
#include "shm/sinks/files/file_cycle.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::sinks {

/// The files of one CTF stream: NAME, or NAME_0, NAME_1 and so on if they have a size limit. They
/// are opened for each packet, so that any number of streams fits in a low descriptor limit.
class StreamFiles : public StreamSink {
 public:
  struct Options {
    std::string directory;
    std::string name;
    std::uint64_t file_size = 0;
    std::uint32_t file_count = 0;
    OutputMethod method = OutputMethod::mmap;
    KeepFree keep_free;
  };

  explicit StreamFiles(Options options) : options_(std::move(options)) {}

  Result<> append(PacketHeader header, std::string_view bytes, std::uint64_t records) override;

  /// In a stream of several files no packet may take no time: babeltrace2 sorts their packets by
  /// when they begin, and could put the next one before it. And on a disk whose reserve is used up,
  /// packets that only state loss must not pile up.
  bool has_no_room_before(std::uint64_t time) const override;
  Result<> restate_loss(std::uint64_t events_discarded) override;
  std::uint64_t take_retired_records() override { return std::exchange(cycle_.retired_records, 0); }
  Result<std::optional<PacketHeader>> resume() override;
  std::optional<std::uint64_t> recount(std::uint64_t appended) override;
  Result<> remove() override;

 private:
  std::string file_name(std::uint64_t number) const;
  /// Where a file that will be reused has the count of the records before it, for `recount`.
  std::string count_path(std::uint64_t number) const;
  std::vector<std::uint64_t> existing_files() const;

  Options options_;
  FileCycle cycle_{options_.file_size, options_.file_count};
  /// In the present file.
  std::uint64_t packets_ = 0;
  std::uint64_t appended_ = 0;
  std::optional<PacketHeader> previous_;
  /// The last packet only states loss, and was written to a disk whose reserve is used up.
  bool is_cramped_ = false;
};

}  // namespace ringtail::sinks
