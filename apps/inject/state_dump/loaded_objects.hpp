#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace ringtail::state_dump {

/// An executable or library as it is in memory; its file may have been replaced since.
struct LoadedObject {
  /// Where its first segment is.
  std::uint64_t base;
  std::uint64_t size;
  /// How much of the file that segment holds.
  std::uint64_t first_size;
  bool is_relocated;
  std::uint8_t build_id_size;
  std::array<char, UINT8_MAX> build_id_bytes;
  /// As the loader has it: empty for the executable.
  std::array<char, PATH_MAX> name;

  std::string_view build_id() const { return {build_id_bytes.data(), build_id_size}; }
};

/// What is loaded at one moment. It never calls malloc, which may be the very thing being traced.
class LoadedObjects {
 public:
  /// Replaces the content with what is loaded now. Without memory for that, it is left empty.
  void take();
  /// There is no destructor, so that one can outlive `exit` or be thread-local at no cost.
  void release();

  std::span<const LoadedObject> all() const { return {objects_, count_}; }
  bool contains(const LoadedObject& object) const;

 private:
  LoadedObject* objects_ = nullptr;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace ringtail::state_dump
