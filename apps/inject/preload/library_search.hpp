#pragma once

#include <string>

namespace ringtail::preload {

/// The loader resolves $ORIGIN and searches RUNPATH for whoever calls dlopen, which a wrapper
/// changes. Returns the path by which the wrapper gets the library that the code at `caller` would
/// have got from `name`; empty if `name` itself does that.
std::string path_for_caller(const char* name, const void* caller);

}  // namespace ringtail::preload
