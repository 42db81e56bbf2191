#pragma once

#include <set>
#include <string>

namespace ringtail {

/// Names the members of one structure in CTF 1.8, whose identifiers are ASCII and lose a leading
/// underscore when they are read.
class MemberNames {
 public:
  struct Name {
    /// For the metadata.
    std::string identifier;
    /// The name that was wanted or, if another member has it, that with a number.
    std::string name;

    /// Whether every reader shows `name`.
    bool is_exact() const { return identifier.substr(identifier[0] == '_' ? 1 : 0) == name; }
  };

  /// Keeps the name for the member that is going to `take` it, from those that are made up.
  void reserve(const std::string& name) { reserved_.insert(name); }

  Name take(const std::string& wanted);
  /// For a member that the program does not know of, such as a sequence's length.
  Name make_up(const std::string& wanted);

 private:
  Name spell(std::string name);

  std::set<std::string> reserved_;
  std::set<std::string> given_;
  /// The identifiers so far, as they are shown.
  std::set<std::string> shown_;
};

}  // namespace ringtail
