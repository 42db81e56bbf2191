#include "apps/inject/state_dump/loaded_objects.hpp"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "protocol/os/elf_notes.hpp"

namespace ringtail::state_dump {
namespace {

/// `object` starts as zeros.
void describe_loaded(const dl_phdr_info& loaded, LoadedObject& object) {
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const ElfW(Phdr) & segment : std::span(loaded.dlpi_phdr, loaded.dlpi_phnum)) {
    if (segment.p_type == PT_LOAD) {
      if (segment.p_vaddr < low) {
        low = segment.p_vaddr;
        object.first_size = segment.p_filesz;
      }
      high = std::max<std::uint64_t>(high, segment.p_vaddr + segment.p_memsz);
    } else if (segment.p_type == PT_NOTE) {
      const std::string_view notes(
          reinterpret_cast<const char*>(loaded.dlpi_addr + segment.p_vaddr), segment.p_memsz);
      for_each_note(segment, notes, ELF_NOTE_GNU, NT_GNU_BUILD_ID, [&](std::string_view id) {
        object.build_id_size = std::min(id.size(), object.build_id_bytes.size());
        std::memcpy(object.build_id_bytes.data(), id.data(), object.build_id_size);
      });
    }
  }
  low = std::min(low, high);
  object.base = loaded.dlpi_addr + low;
  object.size = high - low;
  object.is_relocated = loaded.dlpi_addr != 0;
  std::memcpy(object.name.data(), loaded.dlpi_name,
              ::strnlen(loaded.dlpi_name, object.name.size() - 1));
}

}  // namespace

void LoadedObjects::take() {
  const auto visit = [](dl_phdr_info* loaded, std::size_t /*size*/, void* state) {
    auto& self = *static_cast<LoadedObjects*>(state);
    if (self.count_ < self.capacity_) {
      describe_loaded(*loaded, self.objects_[self.count_]);
    }
    ++self.count_;
    return 0;
  };
  for (std::size_t wanted = 64;; wanted = 2 * count_) {
    release();
    void* memory = ::mmap(nullptr, wanted * sizeof(LoadedObject), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      return;
    }
    objects_ = static_cast<LoadedObject*>(memory);
    capacity_ = wanted;
    ::dl_iterate_phdr(visit, this);
    if (count_ <= capacity_) {
      return;
    }
  }
}

void LoadedObjects::release() {
  if (objects_ != nullptr) {
    ::munmap(objects_, capacity_ * sizeof(LoadedObject));
  }
  *this = {};
}

bool LoadedObjects::contains(const LoadedObject& object) const {
  return std::ranges::any_of(all(), [&](const LoadedObject& held) {
    return held.base == object.base && held.build_id() == object.build_id() &&
           std::strcmp(held.name.data(), object.name.data()) == 0;
  });
}

}  // namespace ringtail::state_dump
