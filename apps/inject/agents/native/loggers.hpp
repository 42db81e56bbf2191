#pragma once

// What the Python and Java agents call. It keeps no state, so it needs no lock.

#include <ringtail/abi.h>

#include <cstddef>
#include <cstdint>

namespace ringtail::agent {

/// One declared event type. It is never freed. An agent may read the pointer at its start, which
/// is null while no session wants its records.
struct LoggerSite;

bool is_armed(const LoggerSite& site);

}  // namespace ringtail::agent

// `event` is a domain's event name, such as "lttng_jul:event". A list of texts is `size` bytes in
// which each text ends with a zero byte.
extern "C" {

/// Declares the records of `logger` at `level`, or with no logger those that have no site of their
/// own, and waits for the daemon. Null if the name is too long, or memory is short.
RINGTAIL_API const ringtail::agent::LoggerSite* ringtail_agent_site(const char* event,
                                                                    const char* logger,
                                                                    std::int32_t level) noexcept;

/// Makes the loggers in a list of texts known to `ringtail list`.
RINGTAIL_API void ringtail_agent_announce(const char* event, const char* loggers,
                                          std::size_t size) noexcept;

/// Records an event from a list of its texts and its three numbers, each in the fields' order.
RINGTAIL_API void ringtail_agent_emit(const ringtail::agent::LoggerSite* site, const char* texts,
                                      std::size_t size, std::int64_t first, std::int64_t second,
                                      std::int64_t third) noexcept;
}
