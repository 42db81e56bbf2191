#include "shm/tracer/definitions.hpp"

#include <algorithm>

#include "protocol/ctf/spans.hpp"
#include "protocol/messages/program.hpp"
#include "shm/tracer/site_shape.hpp"

namespace ringtail::tracer {
namespace {

constexpr ringtail_field kDuration = RINGTAIL_UNSIGNED_FIELD("duration_ns");
static_assert(kDuration.name == kDurationField);

ringtail_event event_of(ringtail_site* site, const std::string& name, int level,
                        std::span<const ringtail_field> fields) {
  return {.struct_size = sizeof(ringtail_event),
          .level = static_cast<std::uint8_t>(level),
          .field_count = static_cast<std::uint8_t>(fields.size()),
          .site = site,
          .name = name.c_str(),
          .fields = fields.data()};
}

Failure refuse(ErrorCode code, const Description& description, const std::string& reason) {
  return fail(code, "event " + quote(description.name.substr(0, kMaxEventNameLength)) +
                        " cannot be recorded: " + reason);
}

/// Also makes the checks that a compiler makes of a call site.
Result<EventSchema> checked_schema(const Description& untrusted) {
  const auto invalid = [&](const std::string& reason) {
    return refuse(ErrorCode::invalid_argument, untrusted, reason);
  };
  if (untrusted.level < 0 || untrusted.level > RINGTAIL_DEBUG) {
    return invalid("its log level is not between 0 and 14");
  }
  if (untrusted.fields.size() > RINGTAIL_MAX_FIELDS) {
    return invalid("it has more than " + std::to_string(RINGTAIL_MAX_FIELDS) + " fields");
  }
  RINGTAIL_LET(shape,
               shape_of(event_of(nullptr, untrusted.name, untrusted.level, untrusted.fields)));
  for (const FieldSchema& field : shape.schema.fields) {
    if (std::ranges::count(shape.schema.fields, field.name, &FieldSchema::name) > 1) {
      return invalid("it has two fields named " + quote(field.name));
    }
    if (field.shape == Shape::array && field.length == 0) {
      return invalid("the array " + quote(field.name) + " has no element");
    }
  }
  return std::move(shape.schema);
}

}  // namespace

Definition::Definition(const Description& description, EventSchema schema)
    : ringtail_definition(),
      schema_(std::move(schema)),
      end_name_(description.end_name),
      labels_(description.fields.size()),
      fields_(description.fields) {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    fields_[i].name = schema_.fields[i].name.c_str();
    // Both kinds of string have one schema, and so must take the same values.
    if (fields_[i].shape == RINGTAIL_SHAPE_STRING) {
      fields_[i].shape = RINGTAIL_SHAPE_SIZED_STRING;
    }
    for (const Label& label : schema_.fields[i].labels) {
      labels_[i].push_back({label.name.c_str(), label.first, label.last});
    }
    if (!labels_[i].empty()) {
      labels_[i].emplace_back();
    }
    fields_[i].labels = labels_[i].empty() ? nullptr : labels_[i].data();
  }
  events_ = {event_of(&site, schema_.name, schema_.level, fields_),
             event_of(&end, end_name_, schema_.level, {&kDuration, 1})};
}

Result<const Definition*> Definitions::find_or_add(const Description& description) {
  RINGTAIL_LET(schema, checked_schema(description));
  std::string key = app::encode_schema(schema) + description.end_name;
  if (const auto known = by_schema_.find(key); known != by_schema_.end()) {
    return known->second.get();
  }
  if (description.counts && counted_ == RINGTAIL_MAX_DEFINITIONS) {
    return refuse(ErrorCode::limit_exceeded, description,
                  "a process may define at most " + std::to_string(RINGTAIL_MAX_DEFINITIONS) +
                      " event types at run time; put what varies in a field, not in a name");
  }
  auto definition = std::make_unique<Definition>(description, std::move(schema));
  const auto added = by_schema_.emplace(std::move(key), std::move(definition)).first;
  counted_ += description.counts ? 1 : 0;
  return added->second.get();
}

}  // namespace ringtail::tracer
