#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace ringtail::unwind {

/// Reads DWARF's numbers from untrusted bytes. After a fault it is at its end and gives zeros.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  bool has_failed() const { return has_failed_; }
  std::string_view rest() const { return rest_; }

  void fail() {
    has_failed_ = true;
    rest_.remove_prefix(rest_.size());
  }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) {
      fail();
      return rest_;
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class T>
  T fixed() {
    T value{};
    if (const std::string_view bytes = take(sizeof value); !bytes.empty()) {
      std::memcpy(&value, bytes.data(), bytes.size());
    }
    return value;
  }

  /// A signed `T` is extended, so that sums with the result wrap as they should.
  template <class T>
  std::uint64_t word() {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(fixed<T>()));
  }

  std::uint64_t unsigned_leb() { return leb(false); }
  std::uint64_t signed_leb() { return leb(true); }

 private:
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      value |= (byte & 0x7f) << shift;
      if ((byte & 0x80) == 0) {
        const bool extends = is_signed && (byte & 0x40) != 0 && shift + 7 < 64;
        return extends ? value | ~std::uint64_t{0} << (shift + 7) : value;
      }
    }
    fail();
    return 0;
  }

  std::string_view rest_;
  bool has_failed_ = false;
};

}  // namespace ringtail::unwind
