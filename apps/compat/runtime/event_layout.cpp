#include "apps/compat/runtime/event_layout.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <climits>
#include <optional>
#include <span>

namespace ringtail::ust_runtime {
namespace {

using TypeDescription = lttng_ust_type_common;

/// Each kind of description begins with the common part.
template <class Description>
const Description& as(const TypeDescription& type) {
  return reinterpret_cast<const Description&>(type);
}

std::optional<ringtail_field> integer_field(const TypeDescription& type) {
  if (type.type != lttng_ust_type_integer) {
    return std::nullopt;
  }
  const auto& integer = as<struct lttng_ust_type_integer>(type);
  if (!std::has_single_bit(integer.size) || integer.size < CHAR_BIT || integer.size > 64) {
    return std::nullopt;
  }
  return ringtail_field{
      .shape = RINGTAIL_SHAPE_SCALAR,
      .type = static_cast<std::uint8_t>(integer.signedness != 0 ? RINGTAIL_TYPE_SIGNED
                                                                : RINGTAIL_TYPE_UNSIGNED),
      .size = static_cast<std::uint8_t>(integer.size / CHAR_BIT),
      .flags = static_cast<std::uint8_t>(
          (integer.base == 16 ? RINGTAIL_FLAG_HEX : 0) |
          (integer.reverse_byte_order != 0 ? RINGTAIL_FLAG_BIG_ENDIAN : 0))};
}

std::optional<ringtail_field> float_field(const struct lttng_ust_type_float& number) {
  if (number.mant_dig != FLT_MANT_DIG && number.mant_dig != DBL_MANT_DIG) {
    return std::nullopt;
  }
  return ringtail_field{
      .shape = RINGTAIL_SHAPE_SCALAR,
      .type = RINGTAIL_TYPE_FLOAT,
      .size = static_cast<std::uint8_t>((number.exp_dig + number.mant_dig) / CHAR_BIT)};
}

/// Ends with a null name.
std::vector<ringtail_label> labels_of(const lttng_ust_enum_desc& enumeration) {
  std::vector<ringtail_label> labels;
  std::uint64_t next = 0;
  for (const auto* entry : std::span(enumeration.entries, enumeration.nr_entries)) {
    const bool is_automatic = (entry->options & LTTNG_UST_ENUM_ENTRY_OPTION_IS_AUTO) != 0;
    labels.push_back(is_automatic
                         ? ringtail_label{entry->string, next, next}
                         : ringtail_label{entry->string, entry->start.value, entry->end.value});
    next = labels.back().last + 1;
  }
  labels.emplace_back();
  return labels;
}

constexpr ringtail_field bytes_field(ringtail_shape shape) {
  return {.shape = static_cast<std::uint8_t>(shape), .type = RINGTAIL_TYPE_UNSIGNED, .size = 1};
}

std::optional<ringtail_field> array_field(const struct lttng_ust_type_array& array) {
  if (array.encoding != lttng_ust_string_encoding_none) {
    return bytes_field(RINGTAIL_SHAPE_SIZED_STRING);
  }
  auto field = integer_field(*array.elem_type);
  if (field) {
    field->shape = RINGTAIL_SHAPE_ARRAY;
    field->length = array.length;
  }
  return field;
}

std::optional<ringtail_field> sequence_field(const struct lttng_ust_type_sequence& sequence) {
  auto field = integer_field(*sequence.elem_type);
  if (field) {
    field->shape = RINGTAIL_SHAPE_SEQUENCE;
  }
  if (field && sequence.encoding != lttng_ust_string_encoding_none) {
    field->size = 1;
    field->flags = RINGTAIL_FLAG_TEXT;
  }
  return field;
}

/// Without its name. `layout` keeps its labels.
std::optional<ringtail_field> field_of(const TypeDescription& type, EventLayout& layout) {
  switch (type.type) {
    case lttng_ust_type_float:
      return float_field(as<struct lttng_ust_type_float>(type));
    case lttng_ust_type_string:
      return bytes_field(RINGTAIL_SHAPE_STRING);
    case lttng_ust_type_array:
      return array_field(as<struct lttng_ust_type_array>(type));
    case lttng_ust_type_sequence:
      return sequence_field(as<struct lttng_ust_type_sequence>(type));
    case lttng_ust_type_enum: {
      const auto& enumeration = as<struct lttng_ust_type_enum>(type);
      auto field = integer_field(*enumeration.container_type);
      if (field) {
        field->labels = layout.labels.emplace_back(labels_of(*enumeration.desc)).data();
      }
      return field;
    }
    default:
      return integer_field(type);
  }
}

Step::Kind kind_of_step(const ringtail_field& field) {
  switch (field.shape) {
    case RINGTAIL_SHAPE_STRING:
      return Step::string;
    case RINGTAIL_SHAPE_SIZED_STRING:
      return Step::text_array;
    case RINGTAIL_SHAPE_ARRAY:
      return Step::array;
    case RINGTAIL_SHAPE_SEQUENCE:
      return (field.flags & RINGTAIL_FLAG_TEXT) != 0 ? Step::text_sequence : Step::sequence;
    default:
      return Step::scalar;
  }
}

/// In the block for filters every number has 64 bits, and an array has its count.
std::uint16_t size_in_block(const Step& step) {
  return step.kind == Step::scalar || step.kind == Step::string ? 8 : 16;
}

}  // namespace

Result<EventLayout> layout_of(const lttng_ust_event_desc& event) {
  EventLayout layout{.name = full_name(event.probe_desc->provider_name, event.event_name),
                     .event_class = event.tp_class};
  if (event.loglevel != nullptr) {
    layout.level = static_cast<std::uint8_t>(std::clamp<int>(**event.loglevel, 0, RINGTAIL_DEBUG));
  }
  if (event.model_emf_uri != nullptr) {
    layout.model_uri = *event.model_emf_uri;
  }
  std::uint16_t offset_in_block = 0;
  for (const auto* described : std::span(event.tp_class->fields, event.tp_class->nr_fields)) {
    // Only the length of a sequence is kept from filters.
    if (described->nofilter != 0) {
      if (described->nowrite == 0) {
        layout.steps.push_back({Step::length});
      }
      continue;
    }
    std::optional<ringtail_field> field = field_of(*described->type, layout);
    if (!field) {
      return fail(ErrorCode::unsupported,
                  "event " + quote(layout.name) + " cannot be recorded: field " +
                      quote(described->name) + " has a type that Ringtail lacks");
    }
    field->name = described->name;
    Step step{kind_of_step(*field), field->size};
    if (described->nowrite != 0) {
      field->flags |= RINGTAIL_FLAG_FILTER_ONLY;
      step.size = field->size = field->type == RINGTAIL_TYPE_FLOAT ? sizeof(double) : field->size;
      layout.hidden.push_back({step, offset_in_block});
      layout.fields.push_back(*field);
    } else {
      if (step.kind != Step::string) {
        layout.steps.push_back(step);
      }
      layout.fields.insert(layout.fields.end() - std::ssize(layout.hidden), *field);
      layout.written_size += step.staged_size();
    }
    layout.staged_size += step.staged_size();
    offset_in_block += size_in_block(step);
  }
  return layout;
}

}  // namespace ringtail::ust_runtime
