#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <string_view>

namespace ringtail::analysis {

/// One line on a terminal that says how far reading has come, once it has taken a while.
class Progress {
 public:
  /// Does nothing unless `fd` is a terminal.
  explicit Progress(int fd = STDERR_FILENO, std::chrono::seconds delay = std::chrono::seconds(1));
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// Adds to the bytes that are to be read, and to those that have been.
  void expect(std::uint64_t bytes) { expected_ += bytes; }
  void advance(std::uint64_t bytes);

  void erase();
  void disable() { is_enabled_ = false; }
  /// Erases the line and waits for the delay again, because other text is appearing.
  void postpone();

 private:
  void show(std::string_view text);

  int fd_;
  std::chrono::seconds delay_;
  bool is_enabled_;
  bool is_shown_ = false;
  std::uint64_t expected_ = 0;
  std::uint64_t done_ = 0;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace ringtail::analysis
