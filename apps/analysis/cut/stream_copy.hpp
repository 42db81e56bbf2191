#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/analysis/cut/packet_head.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

/// Writes some of a stream's events and gaps to a new file, each with the times that it had.
class StreamCopy {
 public:
  /// Creates the file at `path`. Its packets have `uuid`.
  static Result<StreamCopy> create(const reader::Stream& stream, std::string path,
                                   std::string_view uuid);

  /// First, if at all: says that the stream's packets before `time` are missing.
  void begin_late(reader::Time time);

  // Each takes its part of the stream in order.
  Result<> add(const reader::Event& event);
  void add(const reader::Gap& gap);

  /// Returns the size of the file.
  Result<std::uint64_t> finish();

 private:
  StreamCopy(const reader::StreamClass& type, PacketHead head, std::string path, std::string uuid)
      : type_(&type), head_(std::move(head)), path_(std::move(path)), uuid_(std::move(uuid)) {}

  void open_packet(std::uint64_t cycles);
  void close_packet();
  Result<> flush();

  const reader::StreamClass* type_;
  PacketHead head_;
  std::string path_;
  std::string uuid_;

  bool is_open_ = false;
  /// Its `end` is the time of its last event, or the end of its gap if that is later.
  PacketHead::Values packet_;
  /// A packet states the loss up to its end, so one that has any is never split before that.
  bool states_loss_ = false;
  /// The `serial` of the packet that its events come from.
  std::uint64_t original_ = 0;
  std::uint64_t last_cycles_ = 0;
  std::string events_;
  std::uint64_t spare_bits_ = 0;

  /// Whole packets that are not in the file yet. It is opened for each write, so that any number of
  /// streams can be copied at once.
  std::string unwritten_;
  std::uint64_t size_ = 0;
  std::vector<std::uint64_t> scratch_;
};

}  // namespace ringtail::analysis
