#include "shm/unwind/expression.hpp"

#include <dwarf.h>

#include "shm/unwind/byte_reader.hpp"

namespace ringtail::unwind {
namespace {

using Value = std::optional<std::uint64_t>;

Value combined(std::uint8_t operation, std::uint64_t left, std::uint64_t right) {
  switch (operation) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_or:
      return left | right;
    case DW_OP_shl:
      return right < 64 ? left << right : 0;
    case DW_OP_ge:
      return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

Value constant(std::uint8_t operation, ByteReader& code) {
  switch (operation) {
    case DW_OP_const1u:
      return code.word<std::uint8_t>();
    case DW_OP_const1s:
      return code.word<std::int8_t>();
    case DW_OP_const2u:
      return code.word<std::uint16_t>();
    case DW_OP_const2s:
      return code.word<std::int16_t>();
    case DW_OP_const4u:
      return code.word<std::uint32_t>();
    case DW_OP_const4s:
      return code.word<std::int32_t>();
    case DW_OP_constu:
      return code.unsigned_leb();
    case DW_OP_consts:
      return code.signed_leb();
    default:
      return operation >= DW_OP_lit0 && operation <= DW_OP_lit31 ? Value(operation - DW_OP_lit0)
                                                                 : std::nullopt;
  }
}

Value sum(Value base, std::uint64_t offset) { return base ? Value(*base + offset) : base; }

}  // namespace

Value evaluate(std::string_view untrusted, const Registers& registers, const StackCopy& stack,
               Value pushed) {
  std::array<std::uint64_t, 8> values{pushed.value_or(0)};
  std::size_t depth = pushed ? 1 : 0;
  const auto pop = [&] { return depth != 0 ? Value(values[--depth]) : std::nullopt; };
  ByteReader code(untrusted);
  while (!code.at_end()) {
    const auto operation = code.fixed<std::uint8_t>();
    Value result;
    if (operation >= DW_OP_breg0 && operation < DW_OP_breg0 + registers.size()) {
      result = sum(registers[operation - DW_OP_breg0], code.signed_leb());
    } else if (operation == DW_OP_plus_uconst) {
      result = sum(pop(), code.unsigned_leb());
    } else if (operation == DW_OP_deref) {
      const Value place = pop();
      result = place ? stack.word_at(*place) : place;
    } else if (operation == DW_OP_drop) {
      pop();
      continue;
    } else if (result = constant(operation, code); !result) {
      const Value right = pop();
      const Value left = pop();
      result = left && right ? combined(operation, *left, *right) : std::nullopt;
    }
    if (!result || code.has_failed() || depth == values.size()) {
      return std::nullopt;
    }
    values[depth++] = *result;
  }
  return pop();
}

}  // namespace ringtail::unwind
