#pragma once

#include "shm/kernel/perf_record.hpp"
#include "shm/unwind/registers.hpp"

namespace ringtail::kernel {

/// The parts of a sample that say where its thread is. They point into the record.
struct StackSample {
  /// Finds the thread's registers and stack at `at`.
  static StackSample read(Bytes kernel_chain, Bytes record, std::size_t at) {
    StackSample sample{kernel_chain, read_at<std::uint64_t>(record, at)};
    if (sample.abi != PERF_SAMPLE_REGS_ABI_NONE) {
      sample.saved_registers =
          bytes_at(record, at + 8, 8 * unwind::processor::kSampledRegisters.size());
    }
    sample.rest = bytes_at(record, at + 8 + sample.saved_registers.size(), record.size());
    return sample;
  }

  /// A kernel thread has none, and of a 32-bit one only the instruction pointer is of use.
  unwind::Registers registers() const {
    unwind::Registers known;
    std::size_t at = 0;
    for (const auto& [perf, dwarf] : unwind::processor::kSampledRegisters) {
      if (at < saved_registers.size() &&
          (abi == PERF_SAMPLE_REGS_ABI_64 || dwarf == unwind::processor::kInstructionPointer)) {
        known[dwarf] = read_at<std::uint64_t>(saved_registers, at);
      }
      at += 8;
    }
    return known;
  }

  std::string_view stack() const {
    // The room for it, and after that how much of the room is filled.
    const Bytes room = bytes_at(rest, 8, read_at<std::uint64_t>(rest, 0));
    const Bytes filled = bytes_at(room, 0, read_at<std::uint64_t>(rest, 8 + room.size()));
    return {reinterpret_cast<const char*>(filled.data()), filled.size()};
  }

  Bytes kernel_chain;
  std::uint64_t abi = PERF_SAMPLE_REGS_ABI_NONE;
  Bytes saved_registers;
  Bytes rest;
};

}  // namespace ringtail::kernel
