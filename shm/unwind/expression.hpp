#pragma once

#include "shm/unwind/registers.hpp"

namespace ringtail::unwind {

/// The value of a DWARF expression that starts with `pushed`, if any, on its stack. It knows the
/// operations that compilers, linkers and libc use for frames, and so has no loops.
std::optional<std::uint64_t> evaluate(std::string_view untrusted, const Registers& registers,
                                      const StackCopy& stack, std::optional<std::uint64_t> pushed);

}  // namespace ringtail::unwind
