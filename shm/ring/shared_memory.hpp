#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace boost::interprocess {
class mapped_region;
}

namespace ringtail::ring {

/// Zeroed memory whose size nobody can change, so that touching a mapping of it cannot fault.
/// Pages are backed when they are first touched.
Result<UniqueFd> create_sealed_memory(const char* name, std::uint64_t size);

bool is_sealed(int fd);

/// A shared, writable mapping of the start of a file. It does not need the descriptor afterwards.
class Mapping {
 public:
  enum class Pages : std::uint8_t { on_demand, now };

  /// Fails if the file is shorter than `size`.
  static Result<Mapping> of(int fd, std::uint64_t size, Pages pages = Pages::on_demand);

  Mapping(Mapping&&) noexcept;
  ~Mapping();

  std::byte* data() const;
  std::size_t size() const;

 private:
  explicit Mapping(std::unique_ptr<boost::interprocess::mapped_region> region);

  std::unique_ptr<boost::interprocess::mapped_region> region_;
};

}  // namespace ringtail::ring
