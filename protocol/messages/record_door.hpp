#pragma once

// How a descendant of `ringtail record` reaches that command's daemon when its environment, root or
// namespaces lead elsewhere.
//
// `record` leaves a mark that every process below it inherits. The mark names its door, an abstract
// stream socket. For other network namespaces the command also inherits a datagram socket, through
// which a program sends one end of a new connection. Either way the program's first byte is a
// Knock. `record` then passes the connection to the daemon, in a frame with no payload.
//
// `record -p` sets the mark on processes that already run, wakes them, and has a door in each of
// their network namespaces. It takes the mark away when it ends.

#include <sys/resource.h>

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/os/home.hpp"

namespace ringtail::app {

/// The soft value of this limit holds the mark. Linux has not enforced it since 2.4.25.
inline constexpr auto kMarkedLimit = RLIMIT_LOCKS;

inline constexpr int kInheritedDoor = 1023;

/// A program that has more rights than `record` declines, and adds its name.
enum class Knock : char { joins = 'J', declines = 'D' };

struct RecordMark {
  /// `daemon_tag` of the daemon that records.
  std::uint32_t daemon = 0;
  /// Tells this `record` from others of that daemon.
  std::uint32_t serial = 0;
  bool allows_blocking = false;
  /// Another `record` is above this one.
  bool is_nested = false;
  /// It is from `record -p`, and so may come and go while a program runs.
  bool is_attached = false;

  static std::optional<RecordMark> of_number(std::uint64_t number);
  /// The one that this process has inherited in `kMarkedLimit`.
  static std::optional<RecordMark> in_limit();
  /// The one that `socket` is named after, if that is an inherited door.
  static std::optional<RecordMark> of_inherited_door(int socket);

  std::uint64_t number() const;
  /// Abstract names.
  std::string door() const;
  std::string inherited_door() const;
};

/// Whether a program may listen for wake-ups on this abstract name, for any home.
bool is_wake_socket(const std::string& name);

/// The same for every path and mount that leads to the home; nothing if none does.
std::optional<std::uint32_t> daemon_tag(const Home& home);

}  // namespace ringtail::app
