#pragma once

#include "apps/flags/flags.hpp"

namespace ringtail::cli {

/// What an ELF file asks of the loader.
struct NeededLibraries {
  Words names;
  /// The directories that are searched before LD_LIBRARY_PATH.
  Words rpath;
  bool is_64_bit = true;
};

/// Empty for any other file.
NeededLibraries needed_libraries(const std::string& path);

}  // namespace ringtail::cli
