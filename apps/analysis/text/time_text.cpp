#include "apps/analysis/text/time_text.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>

namespace ringtail::analysis {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

void append_nine_digits(TextBuffer& out, std::uint32_t value) {
  static constexpr auto triples = [] {
    std::array<std::array<char, 4>, 1000> table{};
    for (int number = 0; number < 1000; ++number) {
      table[number] = {static_cast<char>('0' + number / 100),
                       static_cast<char>('0' + number / 10 % 10),
                       static_cast<char>('0' + number % 10)};
    }
    return table;
  }();
  char* next = out.room(10);
  std::memcpy(next, triples[value / 1'000'000].data(), 4);
  std::memcpy(next + 3, triples[value / 1000 % 1000].data(), 4);
  std::memcpy(next + 6, triples[value % 1000].data(), 4);
  out.keep(next + 9);
}

std::tm local_time(Time time) {
  const std::time_t seconds = time / kSecond;
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  return parts;
}

}  // namespace

void append_seconds(TextBuffer& out, std::uint64_t nanoseconds) {
  out.number(nanoseconds / kSecond) << '.';
  append_nine_digits(out, static_cast<std::uint32_t>(nanoseconds % kSecond));
}

void TimeOfDay::append(TextBuffer& out, Time time) {
  if (time < 0) [[unlikely]] {
    return append_seconds(out << '-', elapsed(time, 0));
  }
  if (time / kSecond != second_) {
    second_ = time / kSecond;
    const std::tm parts = local_time(time);
    fmt::format_to(digits_, "{:02}:{:02}:{:02}.", parts.tm_hour, parts.tm_min, parts.tm_sec);
  }
  append_nine_digits(out << std::string_view(digits_, sizeof digits_),
                     static_cast<std::uint32_t>(time % kSecond));
}

std::string time_of_day_text(Time time) {
  TextBuffer out;
  TimeOfDay().append(out, time);
  return std::string(out.view());
}

std::string date_text(Time time) {
  const std::tm parts = local_time(time);
  return time < 0 ? time_of_day_text(time)
                  : fmt::format("{}-{:02}-{:02} {}", parts.tm_year + 1900, parts.tm_mon + 1,
                                parts.tm_mday, time_of_day_text(time));
}

std::string duration_text(std::uint64_t nanoseconds) {
  if (nanoseconds < 1000) {
    return fmt::format("{} ns", nanoseconds);
  }
  auto amount = static_cast<double>(nanoseconds) / 1000;
  const char* unit = "us";
  for (const char* larger : {"ms", "s"}) {
    if (amount >= 999.5) {
      amount /= 1000;
      unit = larger;
    }
  }
  return fmt::format("{:.{}f} {}", amount, amount < 9.995 ? 2 : amount < 99.95 ? 1 : 0, unit);
}

}  // namespace ringtail::analysis
