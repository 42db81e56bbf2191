#pragma once

// Traces written by hand, in LTTng's layout, for what no tracer on this machine would record.

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace ringtail::test {

class BitWriter {
 public:
  explicit BitWriter(bool big_endian) : big_endian_(big_endian) {}

  BitWriter& align(unsigned bits);
  /// Without any alignment.
  BitWriter& bits(std::uint64_t value, unsigned count);
  BitWriter& u8(std::uint64_t value) { return align(8).bits(value, 8); }
  BitWriter& u32(std::uint64_t value) { return align(8).bits(value, 32); }
  BitWriter& u64(std::uint64_t value) { return align(8).bits(value, 64); }
  BitWriter& f64(double value);
  BitWriter& raw(std::string_view bytes);
  BitWriter& string(std::string_view text) { return raw(text).u8(0); }

  std::uint64_t size_in_bits() const { return size_; }
  const std::string& bytes() const { return bytes_; }

 private:
  bool big_endian_;
  std::string bytes_;
  std::uint64_t size_ = 0;
};

struct TraceShape {
  bool big_endian = false;
  bool large_headers = false;
  bool packetized_metadata = false;
  /// Whether events have the contexts vpid, vtid and procname.
  bool has_identity = false;
  /// Every byte of the UUID.
  std::uint8_t uuid = 0x11;
  std::string environment = "hostname = \"box\";";
};

struct Who {
  std::uint32_t pid = 10;
  std::uint32_t tid = 10;
  std::string name = "app";
};

/// Times are nanoseconds after this, which is 12:00:00 UTC.
inline constexpr std::int64_t kSyntheticOrigin = 1'772'366'400'000'000'000;

class SyntheticStream {
 public:
  struct File {
    std::string bytes;
    std::string index;
    std::vector<std::size_t> packet_offsets;
  };

  SyntheticStream(const TraceShape& shape, unsigned cpu);

  /// Writes an event's header and contexts. The caller writes its fields.
  BitWriter& event(unsigned id, std::uint64_t time, const Who& who = {});
  /// The packet ends at its last event, or at `time` if that is later.
  void end_packet(std::uint64_t time = 0, std::size_t padding = 0);
  void lose_events(std::uint64_t count) { discarded_ += count; }
  void state_loss_so_far(std::uint64_t count) { discarded_ = count; }
  void lose_packets(std::uint64_t count) { sequence_ += count; }
  void next_file() { files.emplace_back(); }
  bool has_open_packet() const { return packet_.size_in_bits() > 0; }

  std::vector<File> files{1};

 private:
  BitWriter head(std::uint64_t content_bits, std::uint64_t packet_bits) const;

  const TraceShape& shape_;
  unsigned cpu_;
  BitWriter packet_;
  std::uint64_t begin_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t sequence_ = 0;
  std::uint64_t discarded_ = 0;
};

class SyntheticTrace {
 public:
  explicit SyntheticTrace(TraceShape shape = {});
  SyntheticTrace(const SyntheticTrace&) = delete;

  /// Returns the id. `fields` may use u8, u32, u64, s32, s64, x64, f64 and character. So may
  /// `contexts`, which come after those of the shape and which the caller writes too.
  unsigned declare(const std::string& name, const std::string& fields = "",
                   const std::string& contexts = "");
  SyntheticStream& stream(unsigned cpu = 0);

  std::string metadata() const;
  /// Ends open packets, writes all files into `directory`, which it creates, and returns that.
  std::string write(const std::string& directory);

 private:
  TraceShape shape_;
  std::string text_;
  unsigned event_count_ = 0;
  std::deque<SyntheticStream> streams_;
};

}  // namespace ringtail::test
