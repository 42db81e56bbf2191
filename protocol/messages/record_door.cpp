#include "protocol/messages/record_door.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstdlib>
#include <string_view>

namespace ringtail::app {
namespace {

// From the top: the signature, three flags, the daemon and the serial.
constexpr unsigned kMarkPartBits = 24;
constexpr std::uint64_t kMarkPartMask = (1U << kMarkPartBits) - 1;
constexpr std::uint64_t kMarkBlocks = std::uint64_t{1} << 48;
constexpr std::uint64_t kMarkIsNested = std::uint64_t{1} << 49;
constexpr std::uint64_t kMarkIsAttached = std::uint64_t{1} << 50;
constexpr unsigned kMarkSignatureShift = 51;
constexpr std::uint64_t kMarkSignature = 0xa4e;

constexpr std::string_view kInheritedDoorPrefix = "ringtail-inherited-";

}  // namespace

std::optional<RecordMark> RecordMark::of_number(std::uint64_t number) {
  if (number >> kMarkSignatureShift != kMarkSignature) {
    return std::nullopt;
  }
  return RecordMark{.daemon = static_cast<std::uint32_t>(number >> kMarkPartBits & kMarkPartMask),
                    .serial = static_cast<std::uint32_t>(number & kMarkPartMask),
                    .allows_blocking = (number & kMarkBlocks) != 0,
                    .is_nested = (number & kMarkIsNested) != 0,
                    .is_attached = (number & kMarkIsAttached) != 0};
}

std::optional<RecordMark> RecordMark::in_limit() {
  rlimit limit{};
  return ::getrlimit(kMarkedLimit, &limit) == 0 ? of_number(limit.rlim_cur) : std::nullopt;
}

std::optional<RecordMark> RecordMark::of_inherited_door(int socket) {
  sockaddr_un address{};
  socklen_t size = sizeof address - 1;
  const char* name = address.sun_path + 1;
  if (::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
      address.sun_family != AF_UNIX || !std::string_view(name).starts_with(kInheritedDoorPrefix)) {
    return std::nullopt;
  }
  return of_number(std::strtoull(name + kInheritedDoorPrefix.size(), nullptr, 10));
}

std::uint64_t RecordMark::number() const {
  return kMarkSignature << kMarkSignatureShift | (is_attached ? kMarkIsAttached : 0) |
         (is_nested ? kMarkIsNested : 0) | (allows_blocking ? kMarkBlocks : 0) |
         (daemon & kMarkPartMask) << kMarkPartBits | (serial & kMarkPartMask);
}

std::string RecordMark::door() const { return "ringtail-record-" + std::to_string(number()); }

std::string RecordMark::inherited_door() const {
  return std::string(kInheritedDoorPrefix) + std::to_string(number());
}

bool is_wake_socket(const std::string& name) {
  constexpr std::string_view kPrefix = "ringtail-";
  return name.starts_with(kPrefix) &&
         name.find_first_not_of("0123456789-", kPrefix.size()) == std::string::npos;
}

std::optional<std::uint32_t> daemon_tag(const Home& home) {
  constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
  struct stat facts{};
  if (::stat(home.app_directory().c_str(), &facts) != 0) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>((facts.st_dev * kSpread + facts.st_ino) * kSpread >>
                                    (64 - kMarkPartBits));
}

}  // namespace ringtail::app
