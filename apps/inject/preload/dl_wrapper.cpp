// Records dlopen, dlmopen and dlclose as lttng_ust_dl:*.

#include <link.h>
#include <ringtail/ringtail.h>

#include <cerrno>
#include <optional>

#include "apps/inject/preload/library_changes.hpp"
#include "apps/inject/preload/library_search.hpp"
#include "apps/inject/preload/next.hpp"
#include "apps/inject/state_dump/elf_file.hpp"
#include "apps/inject/state_dump/mapped_path.hpp"

namespace ringtail::preload {
namespace {

constinit Next<void*(const char*, int)> next_dlopen("dlopen");
constinit Next<void*(Lmid_t, const char*, int)> next_dlmopen("dlmopen");
constinit Next<int(void*)> next_dlclose("dlclose");

/// Null for a failed call and for the program itself, which are not recorded.
const link_map* library_of(void* handle) {
  const link_map* library = nullptr;
  const bool known = handle != nullptr && ::dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0;
  return known && library->l_name[0] != '\0' ? library : nullptr;
}

/// Always inlined, like its caller, so that the `ip` context is the wrapper's return address.
[[gnu::always_inline]] inline void record_opening(const link_map& library,
                                                  std::optional<Lmid_t> space, int flags) {
  const int saved_errno = errno;
  state_dump::PathBuffer buffer{};
  const char* path = state_dump::mapped_path(reinterpret_cast<std::uintptr_t>(library.l_ld), 0,
                                             library.l_name, buffer);
  const state_dump::ElfFile file(path);
  const std::uint64_t base = library.l_addr;
  const std::string_view id = file.build_id();
  const std::uint8_t has_build_id = id.empty() ? 0 : 1;
  const std::uint8_t has_debug_link = file.debug_link().empty() ? 0 : 1;
  if (space) {
    RINGTAIL_EVENT(lttng_ust_dl, dlmopen, (baddr, RINGTAIL_HEX(base)), (memsz, file.memory_size()),
                   (nsid, *space), (flags, RINGTAIL_HEX(flags)), (path, path),
                   (has_build_id, has_build_id), (has_debug_link, has_debug_link));
  } else {
    RINGTAIL_EVENT(lttng_ust_dl, dlopen, (baddr, RINGTAIL_HEX(base)), (memsz, file.memory_size()),
                   (flags, RINGTAIL_HEX(flags)), (path, path), (has_build_id, has_build_id),
                   (has_debug_link, has_debug_link));
  }
  if (has_build_id != 0) {
    RINGTAIL_EVENT(lttng_ust_dl, build_id, (baddr, RINGTAIL_HEX(base)),
                   (build_id, RINGTAIL_BYTES(id.data(), id.size())));
  }
  if (has_debug_link != 0) {
    RINGTAIL_EVENT(lttng_ust_dl, debug_link, (baddr, RINGTAIL_HEX(base)), (crc, file.debug_crc()),
                   (filename, file.debug_link()));
  }
  errno = saved_errno;
}

[[gnu::always_inline]] inline void* open_library(std::optional<Lmid_t> space, const char* name,
                                                 int flags) {
  const auto open = [&](const char* path, int mode) {
    return space ? next_dlmopen(*space, path, mode) : next_dlopen(path, mode);
  };
  const std::string path = path_for_caller(name, __builtin_return_address(0));
  void* handle = nullptr;
  // A library that is already loaded under a plain name comes before any search.
  if (!path.empty() && name[0] != '$' && space != LM_ID_NEWLM) {
    handle = open(name, flags | RTLD_NOLOAD);
  }
  if (handle == nullptr) {
    handle = open(path.empty() ? name : path.c_str(), flags);
  }
  if (const link_map* library = library_of(handle)) {
    record_opening(*library, space, flags);
    record_library_changes();
  }
  return handle;
}

}  // namespace
}  // namespace ringtail::preload

extern "C" {

RINGTAIL_API void* dlopen(const char* name, int flags) noexcept {
  return ringtail::preload::open_library(std::nullopt, name, flags);
}

RINGTAIL_API void* dlmopen(Lmid_t space, const char* name, int flags) noexcept {
  return ringtail::preload::open_library(space, name, flags);
}

RINGTAIL_API int dlclose(void* handle) noexcept {
  if (const link_map* library = ringtail::preload::library_of(handle)) {
    RINGTAIL_EVENT(lttng_ust_dl, dlclose, (baddr, RINGTAIL_HEX(std::uint64_t{library->l_addr})));
  }
  const int result = ringtail::preload::next_dlclose(handle);
  ringtail::preload::record_library_changes();
  return result;
}

}  // extern "C"
