#include "apps/inject/state_dump/object_facts.hpp"

#include <sys/auxv.h>

#include <cerrno>
#include <cstdio>

namespace ringtail::state_dump {

ObjectFacts::ObjectFacts(const LoadedObject& object) : base(object.base) {
  const char* name = object.name.data();
  path = path_.data();
  if (object.base == ::getauxval(AT_SYSINFO_EHDR)) {
    std::snprintf(path_.data(), path_.size(), "[%s]", name);
    return;
  }
  path = mapped_path(base, base + object.first_size, *name != '\0' ? name : program_invocation_name,
                     path_);
  size = object.size;
  is_pic = object.is_relocated ? 1 : 0;
  build_id = object.build_id();
  if (const ElfFile& file = file_.emplace(path); file.build_id() == build_id) {
    debug_link = file.debug_link();
    debug_crc = file.debug_crc();
  }
}

}  // namespace ringtail::state_dump
