#include "shm/tracer/context_values.hpp"

#include <sched.h>

#include <bit>
#include <cstring>

#include "shm/tracer/perf_counters.hpp"

namespace ringtail::tracer {
namespace {

ContextValue identity_value(const ContextSource& source) {
  const std::byte* bytes = identity_with(kind_bit(source.kind)) + source.offset;
  if (source.kind == ContextKind::procname) {
    return {ValueTag::string, 0, reinterpret_cast<const char*>(bytes)};
  }
  // Nothing here is negative, and 8 bytes can be read at any of the offsets.
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return {source.is_signed ? ValueTag::signed_integer : ValueTag::unsigned_integer,
          source.size == 4 ? static_cast<std::uint32_t>(bits) : bits, nullptr};
}

ContextValue application_value(const ContextSource& source) {
  ringtail_value value{};
  if (source.callback != nullptr) {
    source.callback(source.data, source.name.c_str(), &value);
  }
  switch (value.kind) {
    case RINGTAIL_VALUE_SIGNED:
      return {ValueTag::signed_integer, static_cast<std::uint64_t>(value.as.signed_integer),
              nullptr};
    case RINGTAIL_VALUE_UNSIGNED:
      return {ValueTag::unsigned_integer, value.as.unsigned_integer, nullptr};
    case RINGTAIL_VALUE_FLOAT:
      return {ValueTag::floating, std::bit_cast<std::uint64_t>(value.as.floating), nullptr};
    case RINGTAIL_VALUE_STRING:
      return {ValueTag::string, 0, value.as.string != nullptr ? value.as.string : kNullString};
    default:
      return {ValueTag::none, 0, nullptr};
  }
}

}  // namespace

ContextValue context_value(const ContextSource& source, const void* address) noexcept {
  if (source.offset >= 0) {
    return identity_value(source);
  }
  const KeepErrno keep_errno;
  switch (source.kind) {
    case ContextKind::ip:
      return {ValueTag::unsigned_integer, reinterpret_cast<std::uintptr_t>(address), nullptr};
    case ContextKind::cpu_id:
      return {ValueTag::signed_integer, static_cast<std::uint64_t>(::sched_getcpu()), nullptr};
    case ContextKind::perf_counter:
      // A guest would read its host's counter.
      return {ValueTag::unsigned_integer,
              is_frozen(source.kind) || this_thread.is_guest
                  ? kCounterUnavailable
                  : read_perf_counter(source.perf_type, source.perf_config),
              nullptr};
    default:
      return application_value(source);
  }
}

}  // namespace ringtail::tracer
