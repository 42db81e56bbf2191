#include "apps/cli/record/python_path.hpp"

#include <cstdlib>

#include "apps/lib/client/installation.hpp"

namespace ringtail::cli {

std::optional<std::string> python_path_change() {
  const char* own = std::getenv("PYTHONPATH");
  const std::string before = own != nullptr ? own : "";
  std::string path = before;
  for (const char* folder : {"ringtail/python", "ringtail/compat/python"}) {
    // Python would take a colon for a separator, and search other folders.
    if (const auto found = installed_library_file(folder);
        found && found->find(':') == std::string::npos) {
      path += (path.empty() ? "" : ":") + *found;
    }
  }
  return path != before ? std::optional("PYTHONPATH=" + path) : std::nullopt;
}

}  // namespace ringtail::cli
