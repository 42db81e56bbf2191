#pragma once

// A logging agent declares one event type for each logger and level in use, so that the daemon
// switches them one by one. All have their domain's event name and fields, and differ in the model
// URI, which stays out of the trace:
//
//   ringtail-logger:LEVEL:NAME   the records of one logger at one level
//   ringtail-logger::NAME        no records; it says that the logger exists
//   ringtail-logger:*:           the records that have no type of their own

#include <string_view>

namespace ringtail::app {

inline constexpr std::string_view kLoggerUriScheme = "ringtail-logger:";
inline constexpr std::string_view kAnyLoggerUri = "ringtail-logger:*:";

}  // namespace ringtail::app
