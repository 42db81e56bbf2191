#pragma once

// The names of functions, as people write them.

#include <string>
#include <string_view>

namespace ringtail {

/// Any name that is not C++'s stays as it is.
std::string demangled(const char* name);

/// "Store::get" for "int Store<Key>::get(Key const&) const [clone .cold]".
std::string short_name(std::string_view function);

}  // namespace ringtail
