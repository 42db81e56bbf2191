// run-with-lttng SYMBOL PRELOADED FILE ARGUMENT...: what symbol_check.cpp starts in place of a
// program that needs SYMBOL. It tells the sessions, and starts FILE again where the loader finds
// LTTng's own libraries.

#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "apps/compat/runtime/preloading.hpp"
#include "shm/tracer/hosted_events.hpp"

namespace {

namespace fs = std::filesystem;

/// Sets `variable` to the entries of `list` that lead neither to `directory` nor to a file in it.
/// Returns whether it left any out.
bool set_without(const char* variable, const char* list, const fs::path& directory) {
  std::istringstream entries(list != nullptr && *list != '\0' ? list + std::string(":") : "");
  std::string kept;
  bool has_removed = false;
  for (std::string entry; std::getline(entries, entry, ':');) {
    std::error_code ignored;
    const fs::path path = entry;
    if (fs::equivalent(fs::is_directory(path, ignored) ? path : path.parent_path(), directory,
                       ignored)) {
      has_removed = true;
    } else {
      kept += ":" + entry;
    }
  }
  if (kept.empty()) {
    ::unsetenv(variable);
  } else {
    ::setenv(variable, kept.c_str() + 1, 1);
  }
  return has_removed;
}

bool is_script(const char* file) {
  std::ifstream text(file);
  return text.get() == '#' && text.get() == '!';
}

}  // namespace

int main(int count, char** arguments) {
  constexpr int kCannotRun = 127;
  if (count < 5) {
    std::fputs("run-with-lttng: only Ringtail's libraries start this program\n", stderr);
    return 2;
  }
  const std::string symbol = arguments[1];
  const char* file = arguments[3];
  char** own = arguments + 4;
  const fs::path directory = fs::path(arguments[0]).parent_path();
  const bool was_preloaded = set_without("LD_PRELOAD", arguments[2], directory);
  if (!set_without("LD_LIBRARY_PATH", std::getenv("LD_LIBRARY_PATH"), directory) &&
      !was_preloaded) {
    // It would only come here again.
    std::fprintf(stderr, "%s: needs %s, which Ringtail's liblttng-ust.so.1 lacks\n", file,
                 symbol.c_str());
    return kCannotRun;
  }
  ::unsetenv(ringtail::ust_runtime::kNextPreloadVariable);
  ::prctl(PR_SET_NAME, fs::path(file).filename().c_str());
  ringtail_add_fault(("it is not recorded, nor is what it starts: it needs " + symbol +
                      ", which Ringtail lacks, and so runs with LTTng's own libraries")
                         .c_str());
  // The kernel has put a script's interpreter first.
  ::execv(is_script(file) ? own[0] : file, own);
  std::fprintf(stderr, "%s: cannot be started again: %s\n", file, std::strerror(errno));
  return kCannotRun;
}
