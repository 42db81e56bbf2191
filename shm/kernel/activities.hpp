#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "shm/kernel/perf_record.hpp"

namespace ringtail::kernel {

struct Syscall {
  std::uint32_t number = 0;
  /// The kernel's and LTTng's, such as "newfstat".
  std::string name;
  /// The manual's, such as "fstat".
  std::string common_name;
};

/// Names what a thread does in the kernel, by the kernel's own stack. A sample has no register with
/// the call's number, and a tracepoint for that would slow every call.
class Activities {
 public:
  /// `symbols` is the text of /proc/kallsyms.
  Activities(std::string_view symbols, const std::vector<Syscall>& calls);

  /// False if the kernel hides its addresses.
  bool knows_functions() const { return !functions_.empty(); }

  /// A system call, `kPageFaultActivity` or `kKernelActivity`. `chain` holds addresses, innermost
  /// first.
  std::string_view of_stack(Bytes chain) const;
  std::string_view of_number(std::int64_t number) const;

 private:
  struct Function {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::string activity;
  };

  /// Sorted by start.
  std::vector<Function> functions_;
  std::map<std::int64_t, std::string> by_number_;
};

}  // namespace ringtail::kernel
