#pragma once

// Ring files say where their trace is and what its files are called, and a trace may hold links.
// Whoever could write those must not have root, or another user, write for them.

#include <optional>
#include <string>

#include "protocol/os/credentials.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::store {

/// A directory that is held open, and the user whom its contents come from.
class OwnedDirectory {
 public:
  static Result<OwnedDirectory> open(const std::string& path);

  /// Makes an output that root has named the owner's, if they could not make it themselves.
  Result<OwnedDirectory> provide_output(const std::string& path) const;

  /// Whether it is neither the caller's nor root's.
  bool is_foreign() const { return owner_.has_value(); }

  /// The owner's rights if the caller is root, else the caller's own.
  Result<ActingAs> act_as_owner() const;

  /// For root, a path that leads to this very directory, also for an owner who cannot reach it.
  const std::string& path() const { return path_; }

  /// `text`, with the path that the user gave in place of `path()`.
  std::string as_named(std::string text) const;

 private:
  std::string name_;
  std::string path_;
  UniqueFd fd_;
  std::optional<Credentials> owner_;
};

}  // namespace ringtail::store
