#include "shm/sinks/files/disk_reserve.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/statvfs.h>

#include <algorithm>

#include "protocol/os/file.hpp"

namespace ringtail::sinks {

DiskRoom DiskRoom::of(int fd, KeepFree keep_free) {
  constexpr std::uint64_t kPartsOfDisk = 20;
  constexpr std::uint64_t kLargestDefault = 512 << 20;
  DiskRoom room;
  // Some, such as ramfs and many that use FUSE, state no size.
  if (struct statvfs disk{}; keep_free != 0 && ::fstatvfs(fd, &disk) == 0 && disk.f_blocks != 0) {
    const std::uint64_t block = disk.f_frsize;
    room.free_ = disk.f_bavail * block;
    room.reserve_ =
        keep_free.value_or(std::min(disk.f_blocks / kPartsOfDisk * block, kLargestDefault));
  }
  return room;
}

DiskRoom DiskRoom::of(std::string path, KeepFree keep_free) {
  for (; path.find('/') != std::string::npos; path.resize(path.rfind('/'))) {
    if (const Result<UniqueFd> fd = open_file(path, O_PATH)) {
      return of(fd->get(), keep_free);
    }
  }
  return of(open_file("/", O_PATH).value_or(UniqueFd()).get(), keep_free);
}

std::uint64_t DiskRoom::for_events() const {
  return reserve_ == 0 ? UINT64_MAX : free_ - std::min(free_, reserve_);
}

Failure DiskRoom::refusal(const std::string& where) const {
  return fail(ErrorCode::limit_exceeded,
              fmt::format("{}: No space left on device, but for the {} bytes that traces leave "
                          "free (--keep-free)",
                          quote(where), reserve_));
}

}  // namespace ringtail::sinks
