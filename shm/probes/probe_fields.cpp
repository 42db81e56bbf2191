#include "shm/probes/probe_fields.hpp"

#include <fmt/format.h>

#include "shm/probes/processor.hpp"

namespace ringtail::probes {
namespace {

struct Argument {
  Operand operand;
  Display display = Display::decimal;
};

using FindArgument = std::function<Result<Argument>(std::uint32_t index)>;

std::string argument_name(std::uint32_t index) {
  return index == ProbeField::kReturned ? std::string(kReturnField) : fmt::format("arg{}", index);
}

Failure no_such_argument(std::uint32_t index, std::size_t count) {
  return fail(ErrorCode::not_found,
              fmt::format("it has no {}{}", argument_name(index),
                          count == 0   ? ", nor any other argument"
                          : count == 1 ? ", only arg0"
                                       : fmt::format(", only arg0 to arg{}", count - 1)));
}

Result<CapturedField> text_field(const ProbeField& field, const Operand& pointer,
                                 const FindArgument& find) {
  if (pointer.size != 8 || pointer.type == ValueType::floating) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("{} is {}, and so no pointer to text", argument_name(field.argument),
                            describe_type({.type = pointer.type, .size = pointer.size})));
  }
  CapturedField text{{.name = field.name, .shape = Shape::string}, {pointer, field.size}};
  if (field.length_argument) {
    RINGTAIL_LET(length, find(*field.length_argument));
    text.capture.length = length.operand;
  }
  return text;
}

Result<CapturedField> captured_field(const ProbeField& field, const FindArgument& find) {
  using enum ProbeField::Form;
  RINGTAIL_LET(argument, find(field.argument));
  const Operand& value = argument.operand;
  if (field.form == text) {
    return text_field(field, value, find);
  }
  FieldSchema schema{
      .name = field.name, .type = value.type, .size = value.size, .display = argument.display};
  if (field.form != as_stated) {
    if (value.type == ValueType::floating && field.form != hex) {
      return fail(ErrorCode::invalid_argument,
                  argument_name(field.argument) + " is a floating-point number");
    }
    schema.type =
        field.form == signed_integer ? ValueType::signed_integer : ValueType::unsigned_integer;
    schema.size = field.form == hex ? value.size : static_cast<std::uint8_t>(field.size);
    schema.display = field.form == hex ? Display::hex : Display::decimal;
  }
  return CapturedField{schema, {value}};
}

}  // namespace

Result<CapturedField> field_of_probe(const ProbeField& field, ProbedFile& file,
                                     const UsdtNote& note) {
  return captured_field(field, [&](std::uint32_t index) -> Result<Argument> {
    if (index >= note.arguments.size()) {
      return no_such_argument(index, note.arguments.size());
    }
    const Result<Operand> operand = file.argument_of(note, index);
    if (!operand) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("arg{} is {}, and {}", index, quote(note.arguments[index]),
                              operand.error().message));
    }
    return Argument{*operand};
  });
}

Result<CapturedField> field_of_function(const ProbeField& field, const Signature& signature) {
  return captured_field(field, [&](std::uint32_t index) -> Result<Argument> {
    const bool is_returned = index == ProbeField::kReturned;
    if (signature.is_altered) {
      return fail(is_returned ? ErrorCode::not_found : ErrorCode::invalid_argument,
                  "the compiler has changed what it takes and returns");
    }
    if (is_returned && !signature.returned) {
      return fail(ErrorCode::not_found, "it returns no integer or pointer");
    }
    const bool is_known = index < signature.arguments.size();
    if (!is_returned && !is_known && signature.is_complete) {
      Failure lack = no_such_argument(index, signature.arguments.size());
      lack.error.message += "; only integers and pointers count";
      return lack;
    }
    const FieldSchema type = is_returned ? signature.returned.value_or(FieldSchema{})
                             : is_known  ? signature.arguments[index]
                                         : Signature().returned.value_or(FieldSchema{});
    Operand operand = is_returned ? processor::returned_value() : processor::argument(index);
    operand.size = type.size;
    operand.type = type.type;
    return Argument{operand, type.display};
  });
}

}  // namespace ringtail::probes
