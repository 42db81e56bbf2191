// The half of <ringtail/dynamic.h> that records: it stages values as a call site would.

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>

#include "protocol/rules/staged_record.hpp"
#include "shm/tracer/definitions.hpp"

namespace ringtail::tracer {
namespace {

class StagedValues {
 public:
  /// False if the values do not fit the fields.
  bool stage(std::span<const ringtail_field> fields, const ringtail_value* values,
             std::size_t count) {
    if (count != fields.size() || (values == nullptr && count != 0)) {
      return false;
    }
    words_[0] = words_[1] = 0;
    for (const ringtail_field& field : fields) {
      if (!(field.shape == RINGTAIL_SHAPE_SCALAR ? put_scalar(field, *values++)
                                                 : put_pointer(field, *values++))) {
        return false;
      }
    }
    return true;
  }

  const std::uint64_t* words() const { return words_.data(); }
  bool fits_two_words() const { return size_ <= 2 * sizeof(std::uint64_t); }

 private:
  /// Always copies a word, of which the next field overwrites what is beyond `size`.
  void put(std::uint64_t bits, std::size_t size = sizeof(std::uint64_t)) {
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(reinterpret_cast<std::byte*>(words_.data()) + size_, &bits, sizeof bits);
    size_ += size;
  }

  bool put_scalar(const ringtail_field& field, const ringtail_value& value) {
    if (field.type == RINGTAIL_TYPE_FLOAT) {
      put(field.size == sizeof(float)
              ? std::bit_cast<std::uint32_t>(static_cast<float>(value.as.floating))
              : std::bit_cast<std::uint64_t>(value.as.floating),
          field.size);
      return value.kind == RINGTAIL_VALUE_FLOAT;
    }
    const std::uint64_t bits = value.as.unsigned_integer;
    put(field.type == RINGTAIL_TYPE_BOOL ? std::uint64_t{bits != 0} : bits, field.size);
    return value.kind == RINGTAIL_VALUE_SIGNED || value.kind == RINGTAIL_VALUE_UNSIGNED;
  }

  bool put_pointer(const ringtail_field& field, const ringtail_value& value) {
    put(reinterpret_cast<std::uintptr_t>(value.as.elements));
    if (field.shape == RINGTAIL_SHAPE_SIZED_STRING) {
      put(value.as.string != nullptr ? value.count : sizeof kNullString);
      return value.kind == RINGTAIL_VALUE_STRING;
    }
    if (field.shape == RINGTAIL_SHAPE_SEQUENCE) {
      put(value.count);
    }
    return value.kind == RINGTAIL_VALUE_ELEMENTS && value.element_size == field.size &&
           (field.shape != RINGTAIL_SHAPE_ARRAY || value.count == field.length);
  }

  std::array<std::uint64_t, 2 * RINGTAIL_MAX_FIELDS> words_;
  std::size_t size_ = 0;
};

}  // namespace
}  // namespace ringtail::tracer

using ringtail::tracer::Definition;
using ringtail::tracer::StagedValues;

int ringtail_record(const ringtail_definition* definition, const ringtail_value* values,
                    size_t count) noexcept {
  if (!RINGTAIL_IS_ENABLED(definition)) {
    return 0;
  }
  const auto& event = static_cast<const Definition&>(*definition);
  StagedValues staged;
  if (event.is_span() || !staged.stage(event.fields(), values, count)) {
    return -EINVAL;
  }
  const void* caller = __builtin_return_address(0);
  if (staged.fits_two_words()) {
    ringtail_emit_words_from(&event.site, staged.words()[0], staged.words()[1], caller);
  } else {
    ringtail_emit_from(&event.site, staged.words(), caller);
  }
  return 0;
}

int ringtail_enter(const ringtail_definition* definition, const ringtail_value* values,
                   size_t count, ringtail_span* span) noexcept {
  *span = {};
  if (!RINGTAIL_IS_ENABLED(definition)) {
    return 0;
  }
  const auto& beginning = static_cast<const Definition&>(*definition);
  StagedValues staged;
  if (!beginning.is_span() || !staged.stage(beginning.fields(), values, count)) {
    return -EINVAL;
  }
  span->end = &beginning.end;
  ringtail_begin_span(&beginning.site, staged.words(), span);
  return 0;
}

void ringtail_leave(const ringtail_span* span) noexcept { ringtail_detail_end_span(span); }
