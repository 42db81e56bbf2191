// tracef and tracelog, for programs that are built with Ringtail's headers.

#include "apps/compat/ust/formatted.hpp"

#include <lttng/ringtail/library.h>

#include <atomic>

ringtail_site ringtail_ust_tracef_site;
ringtail_site ringtail_ust_tracelog_sites[RINGTAIL_DEBUG + 1];

namespace ringtail::ust {
namespace {

constexpr ringtail_event kTracefEvent = tracef_event(&ringtail_ust_tracef_site);
constexpr const ringtail_event* kTracefList[] = {&kTracefEvent};
constexpr auto kTracelogEvents = tracelog_events(ringtail_ust_tracelog_sites);
constexpr auto kTracelogList = listed(kTracelogEvents);

void record_text(const Message& message, const void* ip) {
  const StagedText staged = message.staged();
  ringtail_emit_from(&ringtail_ust_tracef_site, &staged, ip);
}

void record_log(int level, const StagedLog& staged, const void* ip) {
  ringtail_emit_from(&ringtail_ust_tracelog_sites[level], &staged, ip);
}

}  // namespace
}  // namespace ringtail::ust

using ringtail::ust::Message;

void ringtail_ust_add_tracef() noexcept {
  static std::atomic_flag added;
  if (!added.test_and_set()) {
    ringtail_add_events(ringtail::ust::kTracefList, std::size(ringtail::ust::kTracefList));
  }
}

void ringtail_ust_add_tracelog() noexcept {
  static std::atomic_flag added;
  if (!added.test_and_set()) {
    ringtail_add_events(ringtail::ust::kTracelogList.data(), ringtail::ust::kTracelogList.size());
  }
}

void ringtail_ust_tracef(const char* format, ...) noexcept {
  va_list arguments;
  va_start(arguments, format);
  ringtail::ust::record_text(Message(format, arguments), __builtin_return_address(0));
  va_end(arguments);
}

void ringtail_ust_vtracef(const char* format, va_list arguments) noexcept {
  ringtail::ust::record_text(Message(format, arguments), __builtin_return_address(0));
}

void ringtail_ust_tracelog(int level, const char* file, int line, const char* function,
                           const char* format, ...) noexcept {
  va_list arguments;
  va_start(arguments, format);
  ringtail::ust::record_log(level, {line, file, function, Message(format, arguments).staged()},
                            __builtin_return_address(0));
  va_end(arguments);
}

void ringtail_ust_vtracelog(int level, const char* file, int line, const char* function,
                            const char* format, va_list arguments) noexcept {
  ringtail::ust::record_log(level, {line, file, function, Message(format, arguments).staged()},
                            __builtin_return_address(0));
}
