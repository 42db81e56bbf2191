#pragma once

#include <sys/signalfd.h>
#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>

#include "apps/cli/record/descendants.hpp"
#include "apps/cli/record/group_witness.hpp"
#include "apps/flags/flags.hpp"

namespace ringtail::cli {

struct CommandEnd {
  /// The exit status, or 128 plus `signal`.
  int status = 0;
  /// 0 if the command exited.
  int signal = 0;
};

bool is_ignored_signal(int number);

/// The command that `record` runs. It stays in this process's group, and so in its job. From
/// construction on, this process holds back every signal, so that it lives to finish the trace. It
/// passes on those that the command has not had, and stops when the command does.
class TracedCommand {
 public:
  TracedCommand();
  TracedCommand(const TracedCommand&) = delete;
  TracedCommand& operator=(const TracedCommand&) = delete;

  /// Makes all ready for `start`, whose errors are then the command's own.
  Result<> prepare(const Words& arguments);
  Result<> start(const std::string& file, const Words& arguments, const Words& environment_changes,
                 int door);

  /// Readable when there is something to `attend` to.
  int descriptor() const { return signals_.get(); }
  void attend();

  /// A command that has made a group of its own would, unrecorded, lead the job and have its
  /// terminal. If one of `below` is stopped for want of that, this hands it over.
  void lend_terminal(const std::vector<Descendant>& below) const;

  const std::optional<CommandEnd>& end() const { return end_; }

  /// Whether a signal to this process has ended the command, or would have if it still ran.
  bool is_told_to_end() const { return is_told_to_end_; }

  Descendants& descendants() { return descendants_; }

 private:
  void pass_on(const signalfd_siginfo& signal);
  void pass_on_after_end(int number, bool was_for_group);
  void reap();
  bool move_terminal(pid_t from, pid_t to) const;

  sigset_t original_mask_{};
  bool ignored_children_ = false;
  /// Those that this process has had.
  sigset_t received_{};
  UniqueFd signals_;
  GroupWitness witness_;
  Descendants descendants_;
  pid_t pid_ = -1;
  std::optional<CommandEnd> end_;
  bool is_told_to_end_ = false;
};

}  // namespace ringtail::cli
