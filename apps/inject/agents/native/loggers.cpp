#include "apps/inject/agents/native/loggers.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "protocol/session/logger_uri.hpp"

namespace ringtail::agent {

struct LoggerSite {
  ringtail_site site{};
  ringtail_event event{};
};

namespace {

/// Leaves room for the rest of the URI within a schema's limit.
constexpr std::size_t kLongestLoggerName = 960;

constexpr ringtail_field text_field(const char* name) {
  return {.name = name, .shape = RINGTAIL_SHAPE_STRING, .size = 1};
}

constexpr ringtail_field number_field(const char* name, ringtail_type type, std::uint8_t size) {
  return {.name = name, .type = static_cast<std::uint8_t>(type), .size = size};
}

constexpr std::array kPythonFields{text_field("asctime"),
                                   text_field("msg"),
                                   text_field("logger_name"),
                                   text_field("funcName"),
                                   number_field("lineno", RINGTAIL_TYPE_UNSIGNED, 4),
                                   number_field("int_loglevel", RINGTAIL_TYPE_UNSIGNED, 4),
                                   number_field("thread", RINGTAIL_TYPE_UNSIGNED, 4),
                                   text_field("threadName")};
constexpr std::array kJulFields{text_field("msg"),
                                text_field("logger_name"),
                                text_field("class_name"),
                                text_field("method_name"),
                                number_field("long_millis", RINGTAIL_TYPE_SIGNED, 8),
                                number_field("int_loglevel", RINGTAIL_TYPE_SIGNED, 4),
                                number_field("int_threadid", RINGTAIL_TYPE_SIGNED, 4)};
constexpr std::array kLog4jFields{text_field("msg"),
                                  text_field("logger_name"),
                                  text_field("class_name"),
                                  text_field("method_name"),
                                  text_field("filename"),
                                  number_field("line_number", RINGTAIL_TYPE_SIGNED, 4),
                                  number_field("timestamp", RINGTAIL_TYPE_SIGNED, 8),
                                  number_field("int_loglevel", RINGTAIL_TYPE_SIGNED, 4),
                                  text_field("thread_name")};

std::span<const ringtail_field> fields_of(std::string_view event) {
  if (event == "lttng_python:event") {
    return kPythonFields;
  }
  if (event == "lttng_jul:event") {
    return kJulFields;
  }
  return kLog4jFields;
}

/// Types that are declared together, and all that libringtail goes on referring to.
struct Declaration {
  std::string event;
  std::vector<std::string> uris;
  std::vector<LoggerSite> sites;
  std::vector<const ringtail_event*> list;
  const Declaration* earlier = nullptr;
};

/// Keeps them all where a leak checker finds them.
std::atomic<const Declaration*> latest_declaration;

/// Returns the site of the first URI.
const LoggerSite* declare(const char* event, std::vector<std::string> uris) {
  auto made = std::make_unique<Declaration>(Declaration{event, std::move(uris)});
  const std::span<const ringtail_field> fields = fields_of(event);
  made->sites.resize(made->uris.size());
  for (std::size_t i = 0; i < made->uris.size(); ++i) {
    LoggerSite& logger = made->sites[i];
    logger.event = {.struct_size = sizeof(ringtail_event),
                    .level = RINGTAIL_DEBUG_LINE,
                    .field_count = static_cast<std::uint8_t>(fields.size()),
                    .site = &logger.site,
                    .name = made->event.c_str(),
                    .fields = fields.data(),
                    .model_uri = made->uris[i].c_str()};
    made->list.push_back(&logger.event);
  }
  Declaration* kept = made.release();
  kept->earlier = latest_declaration.exchange(kept);
  ringtail_add_events(kept->list.data(), kept->list.size());
  return kept->sites.data();
}

std::string logger_uri(const std::string& level, const char* logger) {
  return std::string(app::kLoggerUriScheme) + level + ":" + logger;
}

/// Takes the first of a list of texts; "" once there are no more.
const char* take_text(std::string_view& texts) {
  const std::size_t end = texts.find('\0');
  if (end == std::string_view::npos) {
    texts = {};
    return "";
  }
  const char* text = texts.data();
  texts.remove_prefix(end + 1);
  return text;
}

}  // namespace

bool is_armed(const LoggerSite& site) {
  return __atomic_load_n(&site.site.armed, __ATOMIC_RELAXED) != nullptr;
}

}  // namespace ringtail::agent

const ringtail::agent::LoggerSite* ringtail_agent_site(const char* event, const char* logger,
                                                       std::int32_t level) noexcept try {
  using namespace ringtail::agent;
  if (logger == nullptr) {
    return declare(event, {std::string(ringtail::app::kAnyLoggerUri)});
  }
  return std::strlen(logger) <= kLongestLoggerName
             ? declare(event, {logger_uri(std::to_string(level), logger)})
             : nullptr;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void ringtail_agent_announce(const char* event, const char* loggers, std::size_t size) noexcept
    try {
  using namespace ringtail::agent;
  std::vector<std::string> uris;
  for (std::string_view rest(loggers, size); !rest.empty();) {
    if (const char* logger = take_text(rest); std::strlen(logger) <= kLongestLoggerName) {
      uris.push_back(logger_uri("", logger));
    }
  }
  if (!uris.empty()) {
    declare(event, std::move(uris));
  }
} catch (const std::bad_alloc&) {
  // They are still listed once they log.
  return;
}

void ringtail_agent_emit(const ringtail::agent::LoggerSite* site, const char* texts,
                         std::size_t size, std::int64_t first, std::int64_t second,
                         std::int64_t third) noexcept {
  using namespace ringtail::agent;
  std::array<std::byte, kLog4jFields.size() * sizeof(std::int64_t)> staged;
  std::byte* end = staged.data();
  const auto stage = [&](auto value) {
    std::memcpy(end, static_cast<const void*>(&value), sizeof value);
    end += sizeof value;
  };
  std::string_view rest(texts, size);
  const std::array numbers{first, second, third};
  const std::int64_t* number = numbers.data();
  for (const ringtail_field& field : std::span(site->event.fields, site->event.field_count)) {
    if (field.shape == RINGTAIL_SHAPE_STRING) {
      stage(take_text(rest));
    } else if (field.size == sizeof(std::int64_t)) {
      stage(*number++);
    } else {
      stage(static_cast<std::uint32_t>(*number++));
    }
  }
  ringtail_emit(&site->site, staged.data());
}
