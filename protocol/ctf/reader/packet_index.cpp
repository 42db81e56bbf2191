#include "protocol/ctf/reader/packet_index.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "protocol/ctf/packet_index.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::reader {
namespace {

/// As much of an entry as is needed here, which every version has.
constexpr std::size_t kNeededBytes = offsetof(ctf::IndexEntry, events_discarded);

bool read_at(const UniqueFd& fd, std::uint64_t offset, void* into, std::size_t size) {
  return ::pread(fd.get(), into, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

}  // namespace

std::optional<IndexedPacket> last_packet_before(const std::string& stream_path, const Clock& clock,
                                                Time time) {
  const std::filesystem::path stream(stream_path);
  const auto fd =
      open_file(ctf::index_path(stream.parent_path(), stream.filename()), O_RDONLY | O_NONBLOCK);
  ctf::IndexHeader header;
  struct stat status{};
  if (!fd || ::fstat(fd->get(), &status) != 0 || !read_at(*fd, 0, &header, sizeof header) ||
      header.magic != ctf::kIndexMagic || header.major != 1 || header.entry_size < kNeededBytes) {
    return std::nullopt;
  }
  const std::uint64_t entry_size = header.entry_size;
  std::optional<IndexedPacket> best;
  std::uint64_t low = 0;
  std::uint64_t high = (static_cast<std::uint64_t>(status.st_size) - sizeof header) / entry_size;
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    ctf::IndexEntry entry{};
    if (read_at(*fd, sizeof header + middle * entry_size, &entry, kNeededBytes) &&
        entry.end_time != 0 && clock.time_at(entry.end_time) < time) {
      best = IndexedPacket{entry.offset, entry.end_time};
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return best;
}

}  // namespace ringtail::reader
