#pragma once

namespace ringtail::ust_runtime {

/// A program's RPATH counts before LD_LIBRARY_PATH, so `record` preloads the libraries into a
/// command whose RPATH leads to LTTng's. This then holds the LD_PRELOAD that its children are to
/// get.
inline constexpr const char* kNextPreloadVariable = "RINGTAIL_NEXT_LD_PRELOAD";

}  // namespace ringtail::ust_runtime
