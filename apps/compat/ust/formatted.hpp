#pragma once

// The events of tracef and tracelog, whose text is formatted when they are recorded.

#include <ringtail/abi.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

/// Applies `each` to the name of every log level, from the most severe.
#define RINGTAIL_UST_LEVELS(each)                                                    \
  each(EMERG) each(ALERT) each(CRIT) each(ERR) each(WARNING) each(NOTICE) each(INFO) \
      each(DEBUG_SYSTEM) each(DEBUG_PROGRAM) each(DEBUG_PROCESS) each(DEBUG_MODULE)  \
          each(DEBUG_UNIT) each(DEBUG_FUNCTION) each(DEBUG_LINE) each(DEBUG)

namespace ringtail::ust {

inline constexpr std::size_t kLevelCount = RINGTAIL_DEBUG + 1;

inline constexpr ringtail_field kMessageFields[] = {
    {"line", nullptr, 0, RINGTAIL_SHAPE_SCALAR, RINGTAIL_TYPE_SIGNED, sizeof(int), 0},
    {"file", nullptr, 0, RINGTAIL_SHAPE_STRING, RINGTAIL_TYPE_UNSIGNED, 1, 0},
    {"func", nullptr, 0, RINGTAIL_SHAPE_STRING, RINGTAIL_TYPE_UNSIGNED, 1, 0},
    {"msg", nullptr, 0, RINGTAIL_SHAPE_SEQUENCE, RINGTAIL_TYPE_SIGNED, 1, RINGTAIL_FLAG_TEXT},
};

struct [[gnu::packed]] StagedText {
  const char* text;
  std::size_t length;
};

struct [[gnu::packed]] StagedLog {
  int line;
  const char* file;
  const char* function;
  StagedText message;
};

constexpr ringtail_event tracef_event(ringtail_site* site) {
  return {sizeof(ringtail_event),   RINGTAIL_DEBUG,    1, site,
          "lttng_ust_tracef:event", &kMessageFields[3]};
}

/// `sites` has one for each level.
constexpr std::array<ringtail_event, kLevelCount> tracelog_events(ringtail_site* sites) {
#define RINGTAIL_LOG_EVENT(level)                                            \
  ringtail_event{sizeof(ringtail_event),                                     \
                 RINGTAIL_##level,                                           \
                 std::size(kMessageFields),                                  \
                 sites + RINGTAIL_##level,                                   \
                 "lttng_ust_tracelog:LTTNG_UST_TRACEPOINT_LOGLEVEL_" #level, \
                 kMessageFields},
  return {RINGTAIL_UST_LEVELS(RINGTAIL_LOG_EVENT)};
#undef RINGTAIL_LOG_EVENT
}

/// What ringtail_add_events takes.
template <std::size_t Count>
constexpr auto listed(const std::array<ringtail_event, Count>& events) {
  std::array<const ringtail_event*, Count> list{};
  std::ranges::transform(events, list.begin(), [](const auto& event) { return &event; });
  return list;
}

/// Formatted text, on the stack unless it is long. It leaves `errno` as it found it.
class Message {
 public:
  [[gnu::format(printf, 2, 0)]] Message(const char* format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const int length = std::vsnprintf(short_, sizeof short_, format, again);
    va_end(again);
    if (length < 0) {
      // The format says more about what happened than an empty text would.
      text_ = format;
      return;
    }
    const auto size = static_cast<std::size_t>(length);
    text_ = {short_, std::min(size, sizeof short_ - 1)};
    long_ = size >= sizeof short_ ? static_cast<char*>(std::malloc(size + 1)) : nullptr;
    if (long_ != nullptr) {
      errno = saved_errno_;  // for %m
      va_copy(again, arguments);
      std::vsnprintf(long_, size + 1, format, again);
      va_end(again);
      text_ = {long_, size};
    }
  }
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;
  ~Message() {
    std::free(long_);
    errno = saved_errno_;
  }

  StagedText staged() const { return {text_.data(), text_.size()}; }

 private:
  int saved_errno_ = errno;
  char short_[512];
  char* long_ = nullptr;
  std::string_view text_;
};

}  // namespace ringtail::ust
