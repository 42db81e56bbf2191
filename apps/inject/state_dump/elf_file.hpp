#pragma once

#include <cstdint>
#include <string_view>

namespace ringtail::state_dump {

/// What identifies a shared library, read from its file. What cannot be read stays zero or empty.
/// The views last as long as this object.
class ElfFile {
 public:
  explicit ElfFile(const char* path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  std::uint64_t memory_size() const { return memory_size_; }
  std::string_view build_id() const { return build_id_; }
  /// The name of the file with its debugging information, and that file's checksum.
  std::string_view debug_link() const { return debug_link_; }
  std::uint32_t debug_crc() const { return debug_crc_; }

 private:
  void read_segments();
  void read_debug_link();

  std::string_view bytes_;
  std::uint64_t memory_size_ = 0;
  std::string_view build_id_;
  std::string_view debug_link_;
  std::uint32_t debug_crc_ = 0;
};

}  // namespace ringtail::state_dump
