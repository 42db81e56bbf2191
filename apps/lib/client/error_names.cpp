#include "apps/lib/client/error_names.hpp"

#include <array>

namespace ringtail {
namespace {

struct ErrorWords {
  const char* name;
  const char* meaning;
};

/// In the order of ErrorCode.
constexpr auto kErrorWords = std::to_array<ErrorWords>({
    {"invalid_argument", "an argument is not valid"},
    {"limit_exceeded", "a limit was exceeded"},
    {"malformed", "the data is malformed"},
    {"system", "a system call failed"},
    {"timed_out", "the daemon did not answer in time"},
    {"unsupported", "this is not supported"},
    {"permission_denied", "permission was denied"},
    {"no_daemon", "no daemon is running"},
    {"not_found", "it was not found"},
    {"already_exists", "it already exists"},
    {"session_not_found", "there is no such session"},
    {"session_exists", "the session already exists"},
    {"channel_not_found", "there is no such channel"},
    {"channel_exists", "the channel already exists"},
    {"rule_not_found", "there is no such rule"},
    {"rule_exists", "the rule is already enabled"},
    {"context_exists", "the context is already added"},
    {"already_started", "the session is already started"},
    {"already_stopped", "the session is already stopped"},
    {"invalid_filter", "the filter is not valid"},
    {"already_tracked", "the value is already tracked"},
    {"not_tracked", "the value is not tracked"},
    {"usage", "the command line is not understood"},
});
static_assert(kErrorWords.size() == static_cast<std::size_t>(wire_last(ErrorCode{})) + 1);

}  // namespace

const char* error_name(ErrorCode code) {
  return kErrorWords.at(static_cast<std::size_t>(code)).name;
}

const char* error_meaning(ErrorCode code) {
  return kErrorWords.at(static_cast<std::size_t>(code)).meaning;
}

}  // namespace ringtail
