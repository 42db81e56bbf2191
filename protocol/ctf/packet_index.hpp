#pragma once

// The index of a stream file, index/NAME.idx, in LTTng's format 1.1: a header, and then an entry
// for each packet.

#include <boost/endian/arithmetic.hpp>
#include <string>

namespace ringtail::ctf {

inline constexpr std::uint32_t kIndexMagic = 0xC1F1DCC1;

struct IndexEntry {
  boost::endian::big_uint64_t offset, packet_bits, content_bits, begin_time, end_time,
      events_discarded, stream_class, stream_instance, sequence;
};

struct IndexHeader {
  boost::endian::big_uint32_t magic = kIndexMagic;
  boost::endian::big_uint32_t major = 1;
  boost::endian::big_uint32_t minor = 1;
  /// Each minor version appends to an entry.
  boost::endian::big_uint32_t entry_size = sizeof(IndexEntry);
};

inline std::string index_path(const std::string& directory, const std::string& name) {
  return directory + "/index/" + name + ".idx";
}

}  // namespace ringtail::ctf
