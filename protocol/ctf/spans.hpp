#pragma once

// The names and numbers by which a trace's events are known for spans, requests and counters.

#include <cstdint>
#include <string_view>

namespace ringtail {

inline constexpr std::string_view kBeginSuffix = "_begin";
inline constexpr std::string_view kEndSuffix = "_end";

/// The one field of a scoped span's end. The end's time less this is the time of its beginning.
inline constexpr std::string_view kDurationField = "duration_ns";
/// A beginning and an end that both have this field are paired by it.
inline constexpr std::string_view kIdField = "id";
/// The scoped span in which a thread works for the request with its `kIdField`.
inline constexpr std::string_view kWorkForSpan = "ringtail:work_for";
/// The one field of a counter.
inline constexpr std::string_view kCounterField = "counter";

/// An id with this in its top bits pairs across processes and hosts; others within their process.
inline constexpr unsigned kGlobalIdBits = 60;
inline constexpr std::uint64_t kGlobalIdTag = std::uint64_t{0xb} << kGlobalIdBits;

constexpr bool is_global_id(std::uint64_t id) {
  return id >> kGlobalIdBits == kGlobalIdTag >> kGlobalIdBits;
}

}  // namespace ringtail
