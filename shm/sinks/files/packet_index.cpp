#include "shm/sinks/files/packet_index.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstddef>
#include <cstring>

#include "protocol/ctf/packet_index.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::sinks {
namespace {

using ctf::IndexEntry;
using ctf::IndexHeader;

std::string index_header() {
  const IndexHeader header;
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

std::string index_entry(std::uint64_t offset, const PacketHeader& packet) {
  const IndexEntry entry{
      offset,          packet.packet_bits,      packet.content_bits, packet.begin_time,
      packet.end_time, packet.events_discarded, packet.stream_class, packet.stream_instance,
      packet.sequence};
  return {reinterpret_cast<const char*>(&entry), sizeof entry};
}

bool is_plausible(const PacketHeader& untrusted) {
  return untrusted.magic == kPacketMagic && untrusted.packet_bits % 8 == 0 &&
         untrusted.content_bits >= sizeof(PacketHeader) * 8 &&
         untrusted.content_bits <= untrusted.packet_bits;
}

/// A power cut can leave a file's size ahead of its data.
bool is_all_zeros(int fd, std::uint64_t offset) {
  std::array<char, 4096> block{};
  ssize_t count = 0;
  while ((count = ::pread(fd, block.data(), block.size(), static_cast<off_t>(offset))) > 0) {
    if (std::string_view(block.data(), static_cast<std::size_t>(count)).find_first_not_of('\0') !=
        std::string_view::npos) {
      return false;
    }
    offset += static_cast<std::uint64_t>(count);
  }
  return count == 0;
}

/// Whether a packet later than `torn` follows it, in which case its size is wrong, not its end.
bool has_later_packet(int fd, std::uint64_t offset, const PacketHeader& torn) {
  const std::string_view signature(reinterpret_cast<const char*>(&torn),
                                   offsetof(PacketHeader, begin_time));
  std::string block(1 << 20, '\0');
  for (;; offset += block.size() - sizeof torn) {
    const ssize_t count = ::pread(fd, block.data(), block.size(), static_cast<off_t>(offset));
    if (count < static_cast<ssize_t>(sizeof torn)) {
      return false;
    }
    const std::string_view bytes(block.data(), static_cast<std::size_t>(count));
    for (std::size_t at = bytes.find(signature); at <= bytes.size() - sizeof torn;
         at = bytes.find(signature, at + 1)) {
      PacketHeader found;
      std::memcpy(&found, bytes.data() + at, sizeof found);
      if (found.sequence > torn.sequence) {
        return true;
      }
    }
  }
}

/// Whether what follows the whole packets can be what is left of one more.
bool is_unfinished_packet(int fd, std::uint64_t offset) {
  PacketHeader packet;
  const ssize_t count = ::pread(fd, &packet, sizeof packet, static_cast<off_t>(offset));
  if (count == sizeof packet && is_plausible(packet)) {
    return !has_later_packet(fd, offset, packet);
  }
  // A header that is cut short keeps the rest of its default magic number.
  return is_all_zeros(fd, offset) ||
         (count >= 0 && count != sizeof packet && packet.magic == kPacketMagic);
}

}  // namespace

Result<> append_to_index(const std::string& path, std::uint64_t number, std::uint64_t offset,
                         const PacketHeader& packet) {
  if (number == 0) {
    RINGTAIL_LET(fd, open_file(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW));
    return write_at(fd.get(), index_header() + index_entry(offset, packet), 0);
  }
  RINGTAIL_LET(fd, open_file(path, O_WRONLY | O_NOFOLLOW));
  return write_at(fd.get(), index_entry(offset, packet),
                  sizeof(IndexHeader) + number * sizeof(IndexEntry));
}

Result<WholePackets> mend_stream_file(const std::string& directory, const std::string& name) {
  const std::string path = directory + "/" + name;
  RINGTAIL_LET(fd, open_file(path, O_RDWR | O_NOFOLLOW));
  struct stat facts{};
  ::fstat(fd.get(), &facts);
  const auto size = static_cast<std::uint64_t>(facts.st_size);
  WholePackets whole;
  std::string index = index_header();
  PacketHeader packet;
  std::uint64_t offset = 0;
  while (::pread(fd.get(), &packet, sizeof packet, static_cast<off_t>(offset)) == sizeof packet) {
    if (!is_plausible(packet) || packet.packet_bits / 8 > size - offset) {
      break;
    }
    // The empty packets with which an append begins repeat the number of the one before them.
    const bool repeats = whole.last && packet.sequence == whole.last->sequence &&
                         packet.content_bits == sizeof packet * 8;
    index += index_entry(offset, packet);
    offset += packet.packet_bits / 8;
    if (!repeats) {
      whole = {(index.size() - sizeof(IndexHeader)) / sizeof(IndexEntry), offset,
               whole.first.value_or(packet), packet};
    }
  }
  if (!is_unfinished_packet(fd.get(), offset)) {
    return fail(ErrorCode::malformed,
                quote(path) + " has no sound packet at offset " + std::to_string(offset));
  }
  index.resize(sizeof(IndexHeader) + whole.count * sizeof(IndexEntry));
  whole.cut = size - whole.size;
  if (whole.cut > 0 && ::ftruncate(fd.get(), static_cast<off_t>(whole.size)) != 0) {
    return fail_errno("cannot shorten " + quote(path));
  }
  // Readers do without an index, but are misled by a stale one.
  if (whole.count == 0 || !replace_file(ctf::index_path(directory, name), index)) {
    ::unlink(ctf::index_path(directory, name).c_str());
  }
  return whole;
}

}  // namespace ringtail::sinks
