#include "apps/inject/state_dump/elf_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "protocol/os/elf_notes.hpp"

namespace ringtail::state_dump {
namespace {

/// Empty unless all of it is there.
std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  const bool inside = offset <= bytes.size() && size <= bytes.size() - offset;
  return inside ? std::string_view(bytes.data() + offset, size) : std::string_view();
}

/// Element `index` of the table at `offset`; all zeros if it is not there.
template <class T>
T entry(std::string_view bytes, std::uint64_t offset, std::uint64_t index = 0) {
  T value{};
  if (const std::string_view part = slice(bytes, offset + index * sizeof(T), sizeof(T));
      !part.empty()) {
    std::memcpy(&value, part.data(), part.size());
  }
  return value;
}

}  // namespace

ElfFile::ElfFile(const char* path) {
  const int fd = ::open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    return;
  }
  if (struct stat facts{}; ::fstat(fd, &facts) == 0) {
    const auto size = static_cast<std::size_t>(facts.st_size);
    if (void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0); start != MAP_FAILED) {
      bytes_ = {static_cast<const char*>(start), size};
    }
  }
  ::close(fd);
  if (bytes_.starts_with(ELFMAG)) {
    read_segments();
    read_debug_link();
  }
}

ElfFile::~ElfFile() {
  if (!bytes_.empty()) {
    ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }
}

void ElfFile::read_segments() {
  const auto header = entry<ElfW(Ehdr)>(bytes_, 0);
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (unsigned i = 0; i < header.e_phnum; ++i) {
    const auto segment = entry<ElfW(Phdr)>(bytes_, header.e_phoff, i);
    if (segment.p_type == PT_LOAD) {
      low = std::min<std::uint64_t>(low, segment.p_vaddr);
      high = std::max<std::uint64_t>(high, segment.p_vaddr + segment.p_memsz);
    } else if (segment.p_type == PT_NOTE) {
      for_each_note(segment, slice(bytes_, segment.p_offset, segment.p_filesz), ELF_NOTE_GNU,
                    NT_GNU_BUILD_ID, [&](std::string_view id) { build_id_ = id; });
    }
  }
  memory_size_ = high - std::min(low, high);
}

void ElfFile::read_debug_link() {
  using namespace std::string_view_literals;
  constexpr std::string_view kSectionName = ".gnu_debuglink\0"sv;
  const auto header = entry<ElfW(Ehdr)>(bytes_, 0);
  const auto names = entry<ElfW(Shdr)>(bytes_, header.e_shoff, header.e_shstrndx);
  for (unsigned i = 0; i < header.e_shnum; ++i) {
    const auto section = entry<ElfW(Shdr)>(bytes_, header.e_shoff, i);
    const std::string_view link = slice(bytes_, section.sh_offset, section.sh_size);
    // The section holds a padded name, then the checksum.
    if (slice(bytes_, names.sh_offset + section.sh_name, kSectionName.size()) == kSectionName &&
        link.size() > sizeof debug_crc_) {
      debug_link_ = slice(link, 0, link.find('\0'));
      debug_crc_ = entry<std::uint32_t>(link, link.size() - sizeof debug_crc_);
    }
  }
}

}  // namespace ringtail::state_dump
