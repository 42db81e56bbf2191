#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace ringtail::test {

/// A file that a test and its fault_program processes all map. It outlives any of them, so it says
/// what a killed one had written, and it needs no descriptor.
struct Progress {
  struct Program {
    /// One more than the commands it has carried out.
    std::atomic<std::uint64_t> steps;
    std::atomic<std::uint64_t> answer;
  };
  struct Writer {
    /// The events whose call has returned. The next has this number.
    std::atomic<std::uint64_t> written;
    std::atomic<std::int32_t> pid;
  };

  std::array<Program, 16> programs;
  std::array<Writer, 2048> writers;
};

/// What an event's text is made of, so that one joined from two records shows.
inline char letter_of(std::uint64_t writer, std::uint64_t number) {
  return static_cast<char>('a' + (writer * 7 + number) % 26);
}

}  // namespace ringtail::test
