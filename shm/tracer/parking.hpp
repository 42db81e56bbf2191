#pragma once

#include <span>
#include <string>

#include "shm/tracer/guarded_fd.hpp"

namespace ringtail::tracer {

/// Keeps the descriptors of our thread, whose table ends with it, until the next one starts. They
/// wait as messages to a socket, which is all that the program's table holds meanwhile.
class Parking {
 public:
  /// On one of the program's threads. If it fails, descriptors that are left here are closed.
  void open();
  void close() { listener_ = {}; }

  /// Moves the socket to a number that the program is unlikely to expect for itself.
  void keep_out_of_the_way();

  /// What a new thread must keep of the program's table; -1 if nothing.
  int descriptor() { return listener_.checked(); }

  /// On the thread that is ending.
  void leave(std::span<GuardedFd* const> descriptors) const;

  /// On the next, with `listener` in its own table. Those that were lost stay empty.
  static void collect(int listener, std::span<GuardedFd* const> descriptors);

 private:
  std::string name_;
  GuardedFd listener_;
};

}  // namespace ringtail::tracer
