#include "apps/lib/client/remembered.hpp"

#include <climits>
#include <cstdio>

#include "apps/lib/client/daemon_choice.hpp"
#include "protocol/os/file.hpp"

namespace ringtail {
namespace {

/// Beside the user's traces, also when the daemon is the system's.
std::string memory_directory() { return home_for_own_files().run_directory; }

std::string memory_file(Remembered what) {
  return memory_directory() +
         (what == Remembered::current_session ? "/current-session" : "/last-trace");
}

}  // namespace

std::optional<std::string> recall(Remembered what) {
  auto value = read_file(memory_file(what), PATH_MAX);
  return value && !value->empty() ? std::optional(std::move(*value)) : std::nullopt;
}

Result<> remember(Remembered what, const std::string& value) {
  RINGTAIL_TRY(make_directories(memory_directory()));
  // A draft of its own, since several commands may finish at once.
  const std::string draft = memory_file(what) + "." + std::to_string(::gettid());
  RINGTAIL_TRY(replace_file(draft, value));
  if (::rename(draft.c_str(), memory_file(what).c_str()) != 0) {
    const Failure failure = fail_errno("cannot write " + quote(memory_file(what)));
    ::unlink(draft.c_str());
    return failure;
  }
  return {};
}

void forget(Remembered what) { ::unlink(memory_file(what).c_str()); }

}  // namespace ringtail
