#include "apps/analysis/otlp/ids.hpp"

#include <algorithm>
#include <bit>
#include <boost/algorithm/hex.hpp>
#include <string>

namespace ringtail::analysis::otlp {
namespace {

template <std::size_t N>
bool read_hexadecimal(std::string_view digits, std::array<char, N>& bytes) {
  if (digits.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return false;
  }
  boost::algorithm::unhex(digits.begin(), digits.end(), bytes.begin());
  return true;
}

std::uint64_t salted_hash(char salt, std::string_view key) {
  return std::max<std::uint64_t>(std::hash<std::string>()(salt + std::string(key)), 1);
}

}  // namespace

std::optional<TraceParent> TraceParent::parse(std::string_view untrusted) {
  constexpr std::size_t kLength = 55;
  // A later version may add to the end.
  const bool has_length =
      untrusted.size() == kLength ||
      (untrusted.size() > kLength && !untrusted.starts_with("00") && untrusted[kLength] == '-');
  TraceParent found;
  std::array<char, 1> version{};
  std::array<char, 1> flags{};
  if (!has_length || untrusted.starts_with("ff") || untrusted[2] != '-' || untrusted[35] != '-' ||
      untrusted[52] != '-' || !read_hexadecimal(untrusted.substr(0, 2), version) ||
      !read_hexadecimal(untrusted.substr(3, 32), found.trace) ||
      !read_hexadecimal(untrusted.substr(36, 16), found.parent) ||
      !read_hexadecimal(untrusted.substr(53, 2), flags) || found.trace == TraceId{} ||
      found.parent == SpanId{}) {
    return std::nullopt;
  }
  found.flags = static_cast<std::uint8_t>(flags[0]);
  return found;
}

TraceId trace_id_for(std::string_view key) {
  return std::bit_cast<TraceId>(std::array{salted_hash('h', key), salted_hash('l', key)});
}

SpanId span_id_for(std::string_view key) { return std::bit_cast<SpanId>(salted_hash('s', key)); }

}  // namespace ringtail::analysis::otlp
