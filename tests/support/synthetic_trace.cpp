#include "tests/support/synthetic_trace.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>

namespace ringtail::test {
namespace {

constexpr std::string_view kSyntheticTypes = R"(/* CTF 1.8 */
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
typealias integer { size = 32; align = 8; signed = true; } := s32;
typealias integer { size = 64; align = 8; signed = true; } := s64;
typealias integer { size = 64; align = 8; base = 16; } := x64;
typealias integer { size = 8; align = 8; encoding = UTF8; } := character;
typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := f64;
)";

std::string synthetic_stream_block(const TraceShape& shape) {
  const std::string map = " map = clock.mono.value; }";
  return "typealias integer { size = 64; align = 8;" + map + " := time64;\n" +
         "stream { id = 0; packet.context := struct { time64 timestamp_begin; time64 timestamp_end;"
         " u64 content_size; u64 packet_size; u64 packet_seq_num; u64 events_discarded;"
         " s32 cpu_id; };\n event.header := struct { enum : integer " +
         (shape.large_headers ? "{ size = 16; } { compact = 0 ... 65534, extended = 65535 }"
                              : "{ size = 5; } { compact = 0 ... 30, extended = 31 }") +
         " id; variant <id> { struct { integer { size = " + (shape.large_headers ? "32;" : "27;") +
         map + " timestamp; } compact; struct { u32 id; time64 timestamp; } extended; } v; }" +
         " align(8); };\n";
}

void write_synthetic_file(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace

BitWriter& BitWriter::align(unsigned count) {
  size_ = (size_ + count - 1) / count * count;
  bytes_.resize((size_ + 7) / 8);
  return *this;
}

BitWriter& BitWriter::bits(std::uint64_t value, unsigned count) {
  for (unsigned done = 0; done < count;) {
    const unsigned used = size_ % 8;
    const unsigned taken = std::min(8 - used, count - done);
    const unsigned part =
        (value >> (big_endian_ ? count - done - taken : done)) & ((1U << taken) - 1);
    if (used == 0) {
      bytes_.push_back('\0');
    }
    bytes_.back() =
        static_cast<char>(bytes_.back() | part << (big_endian_ ? 8 - used - taken : used));
    done += taken;
    size_ += taken;
  }
  return *this;
}

BitWriter& BitWriter::f64(double value) { return u64(std::bit_cast<std::uint64_t>(value)); }

BitWriter& BitWriter::raw(std::string_view bytes) {
  align(8).bytes_ += bytes;
  size_ += bytes.size() * 8;
  return *this;
}

SyntheticStream::SyntheticStream(const TraceShape& shape, unsigned cpu)
    : shape_(shape), cpu_(cpu), packet_(shape.big_endian) {}

BitWriter SyntheticStream::head(std::uint64_t content_bits, std::uint64_t packet_bits) const {
  BitWriter out(shape_.big_endian);
  out.u32(0xc1fc1fc1).raw(std::string(16, static_cast<char>(shape_.uuid))).u32(0).u64(cpu_);
  out.u64(begin_).u64(time_).u64(content_bits).u64(packet_bits).u64(sequence_).u64(discarded_);
  return out.u32(cpu_);
}

BitWriter& SyntheticStream::event(unsigned id, std::uint64_t time, const Who& who) {
  if (!has_open_packet()) {
    begin_ = time_ = time;
    packet_ = head(0, 0);
  }
  const unsigned id_bits = shape_.large_headers ? 16 : 5;
  const unsigned time_bits = shape_.large_headers ? 32 : 27;
  const unsigned escape = (1U << id_bits) - 1;
  if (id < escape && (time - time_) >> time_bits == 0) {
    packet_.align(8).bits(id, id_bits).bits(time, time_bits);
  } else {
    packet_.align(8).bits(escape, id_bits).u32(id).u64(time);
  }
  time_ = time;
  if (shape_.has_identity) {
    packet_.u32(who.pid).u32(who.tid).raw((who.name + std::string(16, '\0')).substr(0, 16));
  }
  return packet_;
}

void SyntheticStream::end_packet(std::uint64_t time, std::size_t padding) {
  time_ = std::max(time_, time);
  if (!has_open_packet()) {
    begin_ = time_;
    packet_ = head(0, 0);
  }
  std::string bytes = packet_.bytes() + std::string(padding, '\0');
  const std::string start = head(packet_.size_in_bits(), bytes.size() * 8).bytes();
  bytes.replace(0, start.size(), start);
  File& file = files.back();
  BitWriter entry(true);
  entry.u64(file.bytes.size()).u64(bytes.size() * 8).u64(packet_.size_in_bits()).u64(begin_);
  file.index += entry.u64(time_).u64(discarded_).u64(0).u64(cpu_).u64(sequence_++).bytes();
  file.packet_offsets.push_back(file.bytes.size());
  file.bytes += bytes;
  packet_ = BitWriter(shape_.big_endian);
}

SyntheticTrace::SyntheticTrace(TraceShape shape) : shape_(std::move(shape)) {
  std::string uuid;
  for (int index = 0; index < 16; ++index) {
    uuid += index == 4 || index == 6 || index == 8 || index == 10 ? "-" : "";
    uuid += {"0123456789abcdef"[shape_.uuid >> 4], "0123456789abcdef"[shape_.uuid & 15]};
  }
  text_ = std::string(kSyntheticTypes) + "trace { major = 1; minor = 8; uuid = \"" + uuid +
          "\"; byte_order = " + (shape_.big_endian ? "be" : "le") +
          "; packet.header := struct { u32 magic; u8 uuid[16]; u32 stream_id;"
          " u64 stream_instance_id; }; };\nenv { " +
          shape_.environment +
          " };\nclock { name = mono; freq = 1000000000; absolute = true; offset = " +
          std::to_string(kSyntheticOrigin) + "; };\n" + synthetic_stream_block(shape_);
}

unsigned SyntheticTrace::declare(const std::string& name, const std::string& fields,
                                 const std::string& contexts) {
  const std::string all_contexts =
      (shape_.has_identity ? "s32 _vpid; s32 _vtid; character _procname[16];" : "") + contexts;
  text_ += "event { name = \"" + name + "\"; id = " + std::to_string(event_count_) +
           "; stream_id = 0; " +
           (all_contexts.empty() ? "" : "context := struct { " + all_contexts + " }; ") +
           "fields := struct { " + fields + " }; };\n";
  return event_count_++;
}

SyntheticStream& SyntheticTrace::stream(unsigned cpu) {
  while (streams_.size() <= cpu) {
    streams_.emplace_back(shape_, streams_.size());
  }
  return streams_[cpu];
}

std::string SyntheticTrace::metadata() const {
  if (!shape_.packetized_metadata) {
    return text_;
  }
  BitWriter out(shape_.big_endian);
  for (std::size_t start = 0; start < text_.size(); start += 200) {
    const std::string part = text_.substr(start, 200);
    out.u32(0x75d11d57).raw(std::string(16, static_cast<char>(shape_.uuid))).u32(0);
    out.u32((37 + part.size()) * 8).u32(256 * 8).u8(0).u8(0).u8(0).u8(1).u8(8);
    out.raw(part).align(256 * 8);
  }
  return out.bytes();
}

std::string SyntheticTrace::write(const std::string& directory) {
  std::filesystem::create_directories(directory + "/index");
  write_synthetic_file(directory + "/metadata", metadata());
  const std::string index_header = BitWriter(true).u32(0xc1f1dcc1).u32(1).u32(1).u32(72).bytes();
  for (std::size_t cpu = 0; cpu < streams_.size(); ++cpu) {
    SyntheticStream& each = streams_[cpu];
    if (each.has_open_packet()) {
      each.end_packet();
    }
    for (std::size_t number = 0; number < each.files.size(); ++number) {
      std::string name = "channel_" + std::to_string(cpu);
      name += each.files.size() > 1 ? "_" + std::to_string(number) : "";
      const std::filesystem::path base = directory;
      write_synthetic_file(base / name, each.files[number].bytes);
      write_synthetic_file(base / "index" / (name + ".idx"),
                           index_header + each.files[number].index);
    }
  }
  return directory;
}

}  // namespace ringtail::test
