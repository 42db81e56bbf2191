#pragma once

#include <cstddef>

#include "protocol/wire/result.hpp"

namespace ringtail::drain {

struct CoveredRange;

/// Marks a mapping of a file that cannot be sealed, and that a program could therefore shorten.
class TruncationGuard {
 public:
  TruncationGuard() = default;
  TruncationGuard(const TruncationGuard&) = delete;
  TruncationGuard& operator=(const TruncationGuard&) = delete;
  ~TruncationGuard();

  Result<> cover(std::byte* begin, std::size_t size);

 private:
  CoveredRange* range_ = nullptr;
};

/// For a SIGBUS handler. If `address` is in a covered mapping, puts zeros in place of all of it,
/// which then reads as a damaged buffer, and returns true.
bool repair_truncated_mapping(const void* address) noexcept;

}  // namespace ringtail::drain
