#pragma once

#include <set>

#include "apps/flags/flags.hpp"
#include "protocol/os/process_tree.hpp"

namespace ringtail::cli {

/// The processes that the recorded command has started, and the command itself.
class Descendants {
 public:
  /// Adopts their orphans from now on. The children that this process already has, such as a shell
  /// leaves it for `2> >(tee log)`, are not among them.
  Descendants();

  /// Nor is this child of ours, or any below it.
  void leave_out(pid_t child) { left_out_.insert(child); }

  std::vector<Descendant> running() const;

  /// Whether any runs, or has yet to be waited for.
  bool remain() const;

 private:
  std::vector<Descendant> all() const;

  std::set<pid_t> left_out_;
};

/// Whether it has libringtail, as far as this process may look.
bool is_instrumented(const Descendant& process);

/// Such as "'app' (pid 42)".
std::string process_label(const std::string& name, pid_t pid);
Words labels_of(const std::vector<Descendant>& processes);

/// The first few of `labels`, and how many more there are.
std::string name_some(const Words& labels);

}  // namespace ringtail::cli
