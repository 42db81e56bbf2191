#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "shm/unwind/processor.hpp"

namespace ringtail::unwind {

/// By their numbers in DWARF; nothing where the value is not known.
using Registers = std::array<std::optional<std::uint64_t>, processor::kRegisterCount>;

/// The innermost part of a thread's stack.
struct StackCopy {
  std::uint64_t address = 0;
  std::string_view bytes;

  std::optional<std::uint64_t> word_at(std::uint64_t place) const {
    std::uint64_t word = 0;
    if (bytes.size() < sizeof word || place - address > bytes.size() - sizeof word) {
      return std::nullopt;
    }
    std::memcpy(&word, bytes.data() + (place - address), sizeof word);
    return word;
  }
};

}  // namespace ringtail::unwind
