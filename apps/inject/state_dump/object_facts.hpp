#pragma once

#include <optional>

#include "apps/inject/state_dump/elf_file.hpp"
#include "apps/inject/state_dump/loaded_objects.hpp"
#include "apps/inject/state_dump/mapped_path.hpp"

namespace ringtail::state_dump {

/// What LTTng's events say of a loaded object. The views last as long as this and the object.
class ObjectFacts {
 public:
  explicit ObjectFacts(const LoadedObject& object);

  std::uint64_t base = 0;
  std::uint64_t size = 0;
  /// Absolute, or "[NAME]" for what the kernel maps, of which only the base is told.
  const char* path = "";
  std::uint8_t is_pic = 0;
  std::string_view build_id;
  std::string_view debug_link;
  std::uint32_t debug_crc = 0;

  std::uint8_t has_build_id() const { return build_id.empty() ? 0 : 1; }
  std::uint8_t has_debug_link() const { return debug_link.empty() ? 0 : 1; }

 private:
  PathBuffer path_{};
  std::optional<ElfFile> file_;
};

}  // namespace ringtail::state_dump

/// Records `provider`:build_id and `provider`:debug_link, where the object has them.
#define RINGTAIL_RECORD_IDENTITY(provider, facts)                                        \
  do {                                                                                   \
    if ((facts).has_build_id() != 0) {                                                   \
      RINGTAIL_EVENT(                                                                    \
          provider, build_id, (baddr, RINGTAIL_HEX((facts).base)),                       \
          (build_id, RINGTAIL_BYTES((facts).build_id.data(), (facts).build_id.size()))); \
    }                                                                                    \
    if ((facts).has_debug_link() != 0) {                                                 \
      RINGTAIL_EVENT(provider, debug_link, (baddr, RINGTAIL_HEX((facts).base)),          \
                     (crc, (facts).debug_crc), (filename, (facts).debug_link));          \
    }                                                                                    \
  } while (false)
