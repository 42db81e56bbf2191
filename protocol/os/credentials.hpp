#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail {

/// Who a user is to the kernel.
struct Credentials {
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  /// The supplementary groups.
  std::vector<std::uint32_t> groups;
  /// What new files follow in place of the process's; see umask.hpp.
  std::optional<std::uint32_t> umask;
  RINGTAIL_WIRE(uid, gid, groups, umask)

  /// The effective ids of the calling thread.
  static Credentials current();

  bool is_in_group(std::uint32_t group) const;
};

/// Gives the calling thread a user's rights and umask and no capabilities, until the end of the
/// scope. Other threads keep theirs, and threads started meanwhile inherit the rights. Scopes nest.
///
///     RINGTAIL_LET(rights, ActingAs::user(record.owner));
///
/// The real uid stays root's, so that the user cannot signal or debug the thread. Hence access(2)
/// would answer for root: use faccessat with AT_EACCESS.
class ActingAs {
 public:
  /// Only root's threads can take another uid than they have.
  static Result<ActingAs> user(const Credentials& wanted);

  ActingAs(ActingAs&& other) noexcept
      : before_(std::exchange(other.before_, std::nullopt)), changes_ids_(other.changes_ids_) {}
  ~ActingAs();

  /// The thread keeps the user's rights after the scope.
  void keep() { before_.reset(); }

 private:
  ActingAs() = default;

  std::optional<Credentials> before_;
  bool changes_ids_ = false;
};

}  // namespace ringtail
