#include "protocol/os/exec.hpp"

#include <unistd.h>

namespace ringtail {

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> merged;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    merged.emplace_back(*entry);
  }
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + "=";
    std::erase_if(merged, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (change.starts_with(prefix)) {
      merged.push_back(change);
    }
  }
  return merged;
}

std::vector<char*> exec_vector(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace ringtail
