#pragma once

// Programs that were built for LTTng-UST; see apps/compat/runtime.

#include <map>

#include "apps/flags/flags.hpp"
#include "protocol/os/process_tree.hpp"

namespace ringtail::cli {

FlagTable lttng_binary_flags();

/// Has them load Ringtail's libraries, and names those that load LTTng's all the same.
class LttngBinaries {
 public:
  /// `file` is that of the command.
  LttngBinaries(const Flags& flags, std::string file);

  /// `changes` to the command's environment, and those that these programs need.
  Words added_to(Words changes) const;

  void look_at(const std::vector<Descendant>& running);

  Words warnings() const;

 private:
  /// Ringtail's libraries are there. Empty if the programs are left to LTTng.
  std::string directory_;
  std::string file_;
  bool is_offered_ = false;
  /// Why the command cannot have them; empty if it can, or does not ask for LTTng's.
  std::string obstacle_;
  /// How often each process has been seen under its name.
  std::map<std::pair<pid_t, std::string>, unsigned> times_seen_;
  /// By the path of LTTng's library, the names of the processes that have it.
  std::map<std::string, std::map<pid_t, std::string>> users_;
};

}  // namespace ringtail::cli
