#include "protocol/ctf/reader/packet_index.hpp"

#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/os/file.hpp"

namespace ringtail::reader {
namespace {

// An index is big-endian. Later versions append to an entry, so the header gives its size.
struct IndexFileHeader {
  std::uint32_t magic, major, minor, entry_size;
};
struct IndexFileEntry {
  std::uint64_t offset, packet_bits, content_bits, begin, end;
};
constexpr std::uint32_t kIndexFileMagic = 0xc1f1dcc1;

template <class T>
bool read_struct(const UniqueFd& fd, std::uint64_t offset, T& into) {
  return ::pread(fd.get(), &into, sizeof into, static_cast<off_t>(offset)) == sizeof into;
}

}  // namespace

std::optional<IndexEntry> last_packet_before(const std::string& stream_path, const Clock& clock,
                                             Time time) {
  const std::size_t name = stream_path.rfind('/') + 1;
  const auto fd =
      open_file(stream_path.substr(0, name) + "index/" + stream_path.substr(name) + ".idx",
                O_RDONLY | O_NONBLOCK);
  IndexFileHeader header{};
  struct stat status{};
  if (!fd || ::fstat(fd->get(), &status) != 0 || !read_struct(*fd, 0, header) ||
      be32toh(header.magic) != kIndexFileMagic || be32toh(header.major) != 1 ||
      be32toh(header.entry_size) < sizeof(IndexFileEntry)) {
    return std::nullopt;
  }
  const std::uint64_t entry_size = be32toh(header.entry_size);
  std::optional<IndexEntry> best;
  std::uint64_t low = 0;
  std::uint64_t high = (static_cast<std::uint64_t>(status.st_size) - sizeof header) / entry_size;
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    IndexFileEntry entry{};
    if (read_struct(*fd, sizeof header + middle * entry_size, entry) && entry.end != 0 &&
        clock.time_at(be64toh(entry.end)) < time) {
      best = IndexEntry{be64toh(entry.offset), be64toh(entry.end)};
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return best;
}

}  // namespace ringtail::reader
