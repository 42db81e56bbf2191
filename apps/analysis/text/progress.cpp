#include "apps/analysis/text/progress.hpp"

#include <fmt/format.h>
#include <termios.h>

#include <algorithm>
#include <string>

namespace ringtail::analysis {

Progress::Progress(int fd, std::chrono::seconds delay)
    : fd_(fd), delay_(delay), is_enabled_(::isatty(fd) == 1) {
  postpone();
}

void Progress::advance(std::uint64_t bytes) {
  done_ += bytes;
  if (!is_enabled_ || std::chrono::steady_clock::now() < next_update_) {
    return;
  }
  next_update_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  is_shown_ = true;
  show(fmt::format("\r\x1b[KReading: {}%", done_ * 100 / std::max(expected_, done_ + 1)));
}

void Progress::erase() {
  if (is_shown_) {
    is_shown_ = false;
    show("\r\x1b[K");
  }
}

void Progress::postpone() {
  erase();
  next_update_ = std::chrono::steady_clock::now() + delay_;
}

void Progress::show(std::string_view text) {
  // A pager or an editor takes the terminal out of line mode, and the screen is then its own.
  if (termios mode{}; ::tcgetattr(fd_, &mode) == 0 && (mode.c_lflag & ICANON) == 0) {
    return;
  }
  is_enabled_ = ::write(fd_, text.data(), text.size()) >= 0 && is_enabled_;
}

}  // namespace ringtail::analysis
