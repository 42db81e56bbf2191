#pragma once

// The encoding of every socket message and state file. Integers are LEB128; strings, vectors and
// structs are preceded by their size; optionals and variants by a tag.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::wire {

template <class T>
concept Struct = requires(T value) { value.wire_fields(); };

class Encoder {
 public:
  template <std::unsigned_integral T>
  void put(T value) {
    make_room(kLongestNumber);
    std::uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) {
      bytes_[size_++] = static_cast<char>(rest | 0x80);
    }
    bytes_[size_++] = static_cast<char>(rest);
  }
  template <std::signed_integral T>
  void put(T value) {
    put(static_cast<std::make_unsigned_t<T>>(value));
  }
  template <class T>
    requires std::is_enum_v<T>
  void put(T value) {
    put(static_cast<std::uint64_t>(value));
  }
  void put(const std::string& text) {
    put(text.size());
    make_room(text.size());
    size_ += text.copy(bytes_.data() + size_, text.size());
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) {
      put(item);
    }
  }
  template <class T, std::size_t N>
  void put(const std::array<T, N>& items) {
    for (const T& item : items) {
      put(item);
    }
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) {
      put(*value);
    }
  }
  template <class... Ts>
  void put(const std::variant<Ts...>& value) {
    put(value.index());
    std::visit([this](const auto& held) { this->put(held); }, value);
  }
  template <Struct T>
  void put(const T& value) {
    put(0U);
    const std::size_t start = size_;
    std::apply([&](const auto&... members) { (this->put(members), ...); }, value.wire_fields());
    put_size_before(start);
  }

  std::string take() {
    bytes_.resize(std::exchange(size_, 0));
    return std::move(bytes_);
  }

 private:
  static constexpr std::size_t kLongestNumber = 10;

  void make_room(std::size_t more) {
    if (size_ + more > bytes_.size()) [[unlikely]] {
      bytes_.resize(std::max<std::size_t>(size_ + size_ / 2 + more, 63));
    }
  }

  /// Most sizes fit the one byte that was left for them.
  void put_size_before(std::size_t start) {
    if (const std::size_t size = size_ - start; size < 0x80) {
      bytes_[start - 1] = static_cast<char>(size);
    } else {
      Encoder longer;
      longer.put(size);
      size_ += longer.size_ - 1;
      bytes_.replace(start - 1, 1, longer.take());
    }
  }

  /// Longer than `size_`, because appending to a string is a library call for each byte.
  std::string bytes_;
  std::size_t size_ = 0;
};

/// Reads untrusted bytes. What it allocates is bounded by a small multiple of their size.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes)
      : rest_(bytes), memory_left_(kMemoryFloor + bytes.size() * kMemoryPerByte) {}

  bool at_end() const { return rest_.empty(); }
  std::size_t remaining() const { return rest_.size(); }

  template <std::unsigned_integral T>
  bool get(T& value) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) {
        value = static_cast<T>(number);
        return number <= std::numeric_limits<T>::max();
      }
    }
    return false;
  }
  template <std::signed_integral T>
  bool get(T& value) {
    std::make_unsigned_t<T> bits = 0;
    const bool read = get(bits);
    value = static_cast<T>(bits);
    return read;
  }
  template <class T>
    requires std::is_enum_v<T>
  bool get(T& value) {
    std::uint64_t number = 0;
    if (!get(number) || number > static_cast<std::uint64_t>(wire_last(T{}))) {
      return false;
    }
    value = static_cast<T>(number);
    return true;
  }
  bool get(std::string& text) {
    std::string_view bytes;
    const bool read = get_sized(bytes);
    text = bytes;
    return read;
  }
  template <class T>
  bool get(std::vector<T>& items) {
    std::size_t count = 0;
    if (!get(count) || count > rest_.size() || count * sizeof(T) > memory_left_) {
      return false;
    }
    memory_left_ -= count * sizeof(T);
    items.assign(count, T{});
    return get_each(items);
  }
  template <class T, std::size_t N>
  bool get(std::array<T, N>& items) {
    return get_each(items);
  }
  template <class T>
  bool get(std::optional<T>& value) {
    bool present = false;
    value.reset();
    return get(present) && (!present || get(value.emplace()));
  }
  template <class... Ts>
  bool get(std::variant<Ts...>& value) {
    std::size_t wanted = 0;
    std::size_t index = 0;
    return get(wanted) && ((index++ == wanted && get(value.template emplace<Ts>())) || ...);
  }
  template <Struct T>
  bool get(T& value) {
    std::string_view body;
    if (!get_sized(body)) {
      return false;
    }
    const std::string_view after = std::exchange(rest_, body);
    const bool read =
        std::apply([&](auto&... members) { return ((at_end() || this->get(members)) && ...); },
                   value.wire_fields());
    rest_ = after;
    return read;
  }

 private:
  static constexpr std::size_t kMemoryFloor = 64 << 10;
  static constexpr std::size_t kMemoryPerByte = 16;

  template <class Items>
  bool get_each(Items& items) {
    for (auto& item : items) {
      if (!get(item)) {
        return false;
      }
    }
    return true;
  }

  bool get_sized(std::string_view& bytes) {
    std::size_t size = 0;
    if (!get(size) || size > rest_.size()) {
      return false;
    }
    bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }

  std::string_view rest_;
  std::size_t memory_left_;
};

template <class T>
std::string encode(const T& value) {
  Encoder encoder;
  encoder.put(value);
  return encoder.take();
}

template <class T>
Result<T> decode(std::string_view untrusted) {
  Decoder decoder(untrusted);
  T value{};
  if (!decoder.get(value) || !decoder.at_end()) {
    return fail(ErrorCode::malformed, "malformed message, or one from a newer release");
  }
  return value;
}

}  // namespace ringtail::wire
