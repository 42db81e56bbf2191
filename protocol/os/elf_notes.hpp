#pragma once

#include <link.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace ringtail {

/// Calls `visit` with the content of each note that has this owner and type. `notes` is the
/// content of `segment`, a PT_NOTE. A note that does not fit ends the walk.
template <class Visit>
void for_each_note(const ElfW(Phdr) & segment, std::string_view notes, std::string_view owner,
                   std::uint32_t type, const Visit& visit) {
  const std::uint64_t alignment = segment.p_align == 8 ? 8 : 4;
  const auto aligned = [&](std::uint64_t at) { return (at + alignment - 1) & ~(alignment - 1); };
  ElfW(Nhdr) header{};
  for (std::uint64_t at = 0; at + sizeof header <= notes.size();) {
    std::memcpy(&header, notes.data() + at, sizeof header);
    const std::uint64_t content = aligned(at + sizeof header + header.n_namesz);
    if (content + header.n_descsz > notes.size()) {
      return;
    }
    if (header.n_type == type && header.n_namesz == owner.size() + 1 &&
        std::string_view(notes.data() + at + sizeof header, owner.size()) == owner) {
      visit(std::string_view(notes.data() + content, header.n_descsz));
    }
    at = aligned(content + header.n_descsz);
  }
}

}  // namespace ringtail
