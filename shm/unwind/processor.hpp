#pragma once

// All that taking a stack needs to know of the processor.

#include <elf.h>

#include <array>
#include <cstdint>
#include <string_view>

#if defined(__x86_64__)
#include <asm/perf_regs.h>
#endif

namespace ringtail::unwind::processor {

/// A register by its number for perf events, and by its number in DWARF.
struct SampledRegister {
  unsigned perf;
  std::uint8_t dwarf;
};

#if defined(__x86_64__)

inline constexpr std::uint16_t kElfMachine = EM_X86_64;

inline constexpr std::uint8_t kFramePointer = 6;
inline constexpr std::uint8_t kStackPointer = 7;
/// A frame's rule for this one gives the return address.
inline constexpr std::uint8_t kInstructionPointer = 16;
inline constexpr std::size_t kRegisterCount = 17;

/// In a sample's order. A call keeps all but rdi, where vfork has its return address.
inline constexpr std::array<SampledRegister, 9> kSampledRegisters{
    {{PERF_REG_X86_BX, 3},
     {PERF_REG_X86_DI, 5},
     {PERF_REG_X86_BP, kFramePointer},
     {PERF_REG_X86_SP, kStackPointer},
     {PERF_REG_X86_IP, kInstructionPointer},
     {PERF_REG_X86_R12, 12},
     {PERF_REG_X86_R13, 13},
     {PERF_REG_X86_R14, 14},
     {PERF_REG_X86_R15, 15}}};

/// The kernel's functions that enter a system call are one of these and the call's name.
inline constexpr std::array<std::string_view, 3> kCallPrefixes{"__x64_sys_", "__ia32_sys_",
                                                               "__ia32_compat_sys_"};
inline constexpr std::array<std::string_view, 3> kPageFaultFunctions{
    "asm_exc_page_fault", "exc_page_fault", "do_page_fault"};

#else

inline constexpr std::uint16_t kElfMachine = EM_NONE;
inline constexpr std::uint8_t kFramePointer = 0;
inline constexpr std::uint8_t kStackPointer = 1;
inline constexpr std::uint8_t kInstructionPointer = 2;
inline constexpr std::size_t kRegisterCount = 3;
inline constexpr std::array<SampledRegister, 0> kSampledRegisters{};
inline constexpr std::array<std::string_view, 0> kCallPrefixes{};
inline constexpr std::array<std::string_view, 0> kPageFaultFunctions{};

#endif

inline constexpr bool kCanUnwind = !kSampledRegisters.empty();

}  // namespace ringtail::unwind::processor
