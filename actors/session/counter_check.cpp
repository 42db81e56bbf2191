#include "actors/session/counter_check.hpp"

#include "protocol/ctf/context.hpp"
#include "protocol/os/unique_fd.hpp"
#include "shm/ring/perf_event.hpp"

namespace ringtail::actors {
namespace {

Result<> try_counter(const Context& counter) {
  const UniqueFd opened(ring::open_thread_counter(counter.perf_type, counter.perf_config));
  const int reason = errno;
  const std::string name = "perf counter " + quote(counter.name);
  if (opened) {
    std::uint64_t value = 0;
    return ::read(opened.get(), &value, sizeof value) != 0
               ? Result<>()
               : fail(ErrorCode::unsupported,
                      name + " cannot count: the hardware has no room for it");
  }
  if (reason != EACCES && reason != EPERM) {
    return fail(ErrorCode::unsupported, name + " is not available on this machine");
  }
  return fail(ErrorCode::permission_denied,
              name + (ring::counts_only_in_kernel(counter.perf_type, counter.perf_config)
                          ? " counts what happens in the kernel, which needs root or the sysctl "
                            "kernel.perf_event_paranoid at 1 or less"
                          : " may not be opened; see the sysctl kernel.perf_event_paranoid"));
}

}  // namespace

Result<> check_counters(const std::vector<std::string>& contexts, const Credentials& user) {
  for (const std::string& name : contexts) {
    const Result<Context> context = parse_context(name);
    if (!context || context->kind != ContextKind::perf_counter) {
      continue;
    }
    if (user.uid == 0) {
      RINGTAIL_TRY(try_counter(*context));
    } else {
      RINGTAIL_LET(rights, ActingAs::user(user));
      RINGTAIL_TRY(try_counter(*context));
    }
  }
  return {};
}

}  // namespace ringtail::actors
