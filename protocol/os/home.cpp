#include "protocol/os/home.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <optional>

namespace ringtail {
namespace {

constexpr const char* kSystemRunDirectory = "/run/ringtail";

/// Nothing in a setuid program, whose environment is another user's to choose.
std::optional<std::string> directory_in_environment(const char* variable) {
  const char* value = ::secure_getenv(variable);
  if (value == nullptr || *value == '\0') {
    return std::nullopt;
  }
  std::string path = value;
  if (std::array<char, PATH_MAX> here{};
      path.front() != '/' && ::getcwd(here.data(), here.size()) != nullptr) {
    path = std::string(here.data()) + "/" + path;
  }
  while (path.size() > 1 && path.back() == '/') {
    path.pop_back();
  }
  return path;
}

std::optional<std::string> chosen_home() {
  auto directory = directory_in_environment("RINGTAIL_HOME");
  return directory ? directory : directory_in_environment("LTTNG_HOME");
}

Home system_home() {
  const std::string user_directory = directory_in_environment("HOME").value_or("/var/log");
  return {kSystemRunDirectory, Home::below(user_directory).trace_directory};
}

}  // namespace

Home Home::below(const std::string& directory) {
  return {directory + "/.ringtail", directory + "/ringtail-traces"};
}

std::string Home::auto_directory() const {
  return is_system() ? "/etc/ringtail/auto" : run_directory + "/saved/auto";
}

bool Home::is_system() const { return run_directory == kSystemRunDirectory; }

Home Home::current() { return of_program().back(); }

std::vector<Home> Home::of_program() {
  if (const auto chosen = chosen_home()) {
    return {below(*chosen)};
  }
  std::vector<Home> homes{system_home()};
  if (const auto own = directory_in_environment("HOME"); own && ::geteuid() != 0) {
    homes.push_back(below(*own));
  }
  return homes;
}

}  // namespace ringtail
