// The half of <ringtail/dynamic.h> that makes definitions.

#include <algorithm>
#include <string_view>

#include "protocol/ctf/spans.hpp"
#include "shm/tracer/api_call.hpp"
#include "shm/tracer/definitions.hpp"

namespace ringtail::tracer {
namespace {

constexpr ringtail_field kId = RINGTAIL_HEX_FIELD("id");
static_assert(kId.name == kIdField);

/// Guarded by the registry's mutex, and never destroyed.
struct Defined {
  Definitions definitions;
  bool has_reported_limit = false;
};
constinit Defined* defined = nullptr;

Result<const Definition*> find_or_report(Registry& registry, const Result<Description>& asked) {
  const std::scoped_lock lock(registry.mutex);
  if (defined == nullptr) {
    defined = new Defined();
  }
  Result<const Definition*> definition = asked.and_then(
      [](const Description& description) { return defined->definitions.find_or_add(description); });
  if (definition || (definition.error().code == ErrorCode::limit_exceeded &&
                     std::exchange(defined->has_reported_limit, true))) {
    return definition;
  }
  if (registry.table.add_fault(definition.error().message)) {
    Runtime::get().declare();
  }
  return definition;
}

Result<const Definition*> define_and_wait(Registry& registry, const Result<Description>& asked) {
  Result<const Definition*> definition = find_or_report(registry, asked);
  if (definition) {
    ringtail_add_events((*definition)->events().data(), (*definition)->events().size());
  }
  // Another thread may have added it a moment ago, and still be waiting.
  std::unique_lock lock(registry.mutex);
  Runtime::get().await_daemons(lock);
  return definition;
}

void explain(ringtail_refusal* refusal, int code, std::string_view message) {
  if (refusal != nullptr) {
    refusal->code = code;
    refusal->message[message.copy(refusal->message, sizeof refusal->message - 1)] = '\0';
  }
}

/// `describe` gives a Result<Description>. It is called where it may allocate.
template <class Describe>
const ringtail_definition* define(ringtail_refusal* refusal, const Describe& describe) noexcept {
  const ringtail_definition* made = nullptr;
  const int failure = -api_call([&](Registry& registry) -> Result<> {
    if (const auto definition = define_and_wait(registry, describe())) {
      made = *definition;
    } else {
      const Error& error = definition.error();
      explain(refusal, error.code == ErrorCode::limit_exceeded ? ENOSPC : EINVAL, error.message);
    }
    return {};
  });
  if (failure != 0) {
    explain(refusal, failure,
            failure == EDEADLK ? "an event cannot be defined in a probe or a context callback"
            : failure == EPERM ? "an event cannot be defined where no system call may be made"
                               : "there is no memory to define an event");
  }
  return made;
}

/// The event `name` + `suffix`, whose fields are `first` and then the caller's.
Result<Description> describe(const char* name, std::string_view suffix, int level,
                             std::vector<ringtail_field> first, const ringtail_field* fields,
                             std::size_t count) {
  if (name == nullptr || *name == '\0' || (fields == nullptr && count != 0)) {
    return fail(ErrorCode::invalid_argument,
                "an event cannot be recorded: its name is empty, or its fields are null");
  }
  // One too many is enough to be refused.
  first.insert(first.end(), fields, fields + std::min<std::size_t>(count, RINGTAIL_MAX_FIELDS + 1));
  return Description{std::string(name).append(suffix), level, std::move(first)};
}

Result<Description> describe_span(const char* name, int level, const ringtail_field* fields,
                                  std::size_t count) {
  RINGTAIL_LET(description, describe(name, kBeginSuffix, level, {}, fields, count));
  description.end_name = std::string(name).append(kEndSuffix);
  return std::move(description);
}

}  // namespace
}  // namespace ringtail::tracer

using namespace ringtail;
using namespace ringtail::tracer;

const ringtail_definition* ringtail_define_event(const char* name, int level,
                                                 const ringtail_field* fields, size_t count,
                                                 ringtail_refusal* refusal) noexcept {
  return define(refusal, [&] { return describe(name, "", level, {}, fields, count); });
}

const ringtail_definition* ringtail_define_span(const char* name, int level,
                                                const ringtail_field* fields, size_t count,
                                                ringtail_refusal* refusal) noexcept {
  return define(refusal, [&] { return describe_span(name, level, fields, count); });
}

const ringtail_definition* ringtail_define_begin(const char* name, int level,
                                                 const ringtail_field* fields, size_t count,
                                                 ringtail_refusal* refusal) noexcept {
  return define(refusal, [&] { return describe(name, kBeginSuffix, level, {kId}, fields, count); });
}

const ringtail_definition* ringtail_define_end(const char* name, int level,
                                               const ringtail_field* fields, size_t count,
                                               ringtail_refusal* refusal) noexcept {
  return define(refusal, [&] { return describe(name, kEndSuffix, level, {kId}, fields, count); });
}

const ringtail_definition* ringtail_define_counter(const char* name, int level, int type,
                                                   ringtail_refusal* refusal) noexcept {
  return define(refusal, [&]() -> Result<Description> {
    if (type < RINGTAIL_TYPE_SIGNED || type > RINGTAIL_TYPE_FLOAT) {
      return fail(ErrorCode::invalid_argument,
                  "a counter cannot be recorded: its type is not that of a number");
    }
    const std::string field(kCounterField);
    const ringtail_field value{
        .name = field.c_str(), .type = static_cast<std::uint8_t>(type), .size = 8};
    return describe(name, "", level, {}, &value, 1);
  });
}

const ringtail_definition* ringtail_define_work_for(ringtail_refusal* refusal) noexcept {
  return define(refusal, [] {
    auto description =
        describe_span(std::string(kWorkForSpan).c_str(), RINGTAIL_DEBUG_LINE, &kId, 1);
    description->counts = false;
    return description;
  });
}
