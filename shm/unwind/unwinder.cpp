#include "shm/unwind/unwinder.hpp"

#include "shm/unwind/expression.hpp"

namespace ringtail::unwind {
namespace {

using processor::kFramePointer;
using processor::kInstructionPointer;
using processor::kStackPointer;

/// For a whole stack. The longest function in a C++ compiler takes some thousands.
constexpr std::size_t kMostSteps = 50'000;
constexpr unsigned kCacheBits = 12;

/// The frame pointer points to the caller's, with the return address after it.
constexpr FrameRules kFramePointerRules = [] {
  FrameRules rules{{Recovery::Kind::from_register, kFramePointer, 0, 16}};
  rules.registers[kFramePointer] = {Recovery::Kind::stored_at_offset, 0, 0, -16};
  rules.registers[kInstructionPointer] = {Recovery::Kind::stored_at_offset, 0, 0, -8};
  return rules;
}();

struct Frame {
  using Word = std::optional<std::uint64_t>;

  Word recover(const Recovery& recovery, Word base, Word present) const {
    const auto plus_operand = [&](Word word) {
      return word ? Word(*word + static_cast<std::uint64_t>(recovery.operand)) : word;
    };
    const auto stored_at = [&](Word place) {
      // Below the stack pointer is what an epilogue has already taken back.
      return !place ? place : *place < stack.address ? present : stack.word_at(*place);
    };
    switch (recovery.kind) {
      case Recovery::Kind::unchanged:
        return present;
      case Recovery::Kind::stored_at_offset:
        return stored_at(plus_operand(base));
      case Recovery::Kind::offset:
        return plus_operand(base);
      case Recovery::Kind::from_register:
        return plus_operand(registers[recovery.source]);
      case Recovery::Kind::stored_at_expression:
        return stored_at(evaluate(table->expression_of(recovery), registers, stack, base));
      case Recovery::Kind::expression:
        return evaluate(table->expression_of(recovery), registers, stack, base);
      default:
        return std::nullopt;
    }
  }

  Registers of_caller(const FrameRules& rules) const {
    const Word base = recover(rules.base, std::nullopt, std::nullopt);
    Registers caller = registers;
    caller[kStackPointer] = base;
    caller[kInstructionPointer].reset();
    for (std::size_t number = 0; base && number < caller.size(); ++number) {
      if (rules.registers[number].kind != Recovery::Kind::unchanged) {
        caller[number] = recover(rules.registers[number], base, caller[number]);
      }
    }
    return caller;
  }

  const Registers& registers;
  const StackCopy& stack;
  const FrameTable* table;
};

}  // namespace

const FrameRules& Unwinder::rules_for(const Code& code, std::size_t& steps) {
  if (code.table == nullptr) {
    return kFramePointerRules;
  }
  constexpr std::uint64_t kScatter = 0x9e3779b97f4a7c15;
  cache_.resize(std::size_t{1} << kCacheBits);
  const std::uint64_t table = code.table->serial();
  CachedRules& cached = cache_[((code.address + (table << 40)) * kScatter) >> (64 - kCacheBits)];
  if (cached.table != table || cached.address != code.address) {
    cached = {table, code.address,
              code.table->rules_at(code.address, steps).value_or(kFramePointerRules)};
    // Another stack may have enough steps left.
    cached.table = steps != 0 ? table : 0;
  }
  return cached.rules;
}

std::vector<std::uint64_t> Unwinder::walk(Registers registers, std::string_view stack,
                                          const FindCode& find_code) {
  if (!registers[kInstructionPointer]) {
    return {};
  }
  const StackCopy copy{registers[kStackPointer].value_or(0), stack};
  std::vector<std::uint64_t> addresses{*registers[kInstructionPointer]};
  Code code = find_code(addresses.back());
  std::size_t steps = kMostSteps;
  while (code.kind == Code::Kind::known && addresses.size() < kMaxFrames) {
    const FrameRules& rules = rules_for(code, steps);
    const Registers caller = Frame{registers, copy, code.table}.of_caller(rules);
    const auto& resumes_at = caller[kInstructionPointer];
    // A handler may have a stack of its own, and vfork's frame is empty.
    const bool leads_out = rules.is_signal_frame || addresses.size() == 1 ||
                           caller[kStackPointer] > registers[kStackPointer];
    if (!resumes_at || !leads_out) {
      break;
    }
    // Readers look one byte before a return address, which must find an interrupted instruction.
    const std::uint64_t address = *resumes_at + (rules.is_signal_frame ? 1 : 0);
    code = find_code(address - 1);
    if (code.kind != Code::Kind::none) {
      addresses.push_back(address);
    }
    registers = caller;
  }
  return addresses;
}

}  // namespace ringtail::unwind
