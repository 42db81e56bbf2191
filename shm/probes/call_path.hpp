#pragma once

// Where a call of a function ends. A probe on the return address would change that address, which
// breaks exceptions and stacks that move. So the instructions that return are probed, also those
// of the functions that it leaves for by a jump.

#include <set>
#include <string>
#include <vector>

#include "shm/probes/function_body.hpp"

namespace ringtail::probes {

struct CodePlace {
  std::shared_ptr<ProbedFile> file;
  std::uint64_t address = 0;

  /// Not 0, and the same whenever the file is read.
  std::uint64_t id() const;
};

struct CallPath {
  struct Jump {
    CodePlace from;
    /// One of `entries`.
    CodePlace to;
    Condition condition;
  };

  /// The function's own comes first.
  std::vector<CodePlace> entries;
  std::vector<Jump> jumps;
  std::vector<CodePlace> returns;
  /// The other functions that are probed for its sake.
  std::set<std::string> followed;
  /// Those that it leaves for and that cannot be followed, as a message shows them.
  std::set<std::string> unfollowed;
  /// Its first instruction is part of a loop.
  bool loops_to_entry = false;
};

class CallPaths {
 public:
  /// A function that a file imports is the first of its name in `linked`, or else the file's own.
  Result<CallPath> of(const CodePlace& function, const ProbedFiles& linked);

 private:
  class Walk;

  /// By the id of the start.
  std::map<std::uint64_t, Result<FunctionBody>> bodies_;
};

/// "Store::get" for its mangled name, and "parse.part.0" for itself.
std::string plain_function_name(const std::string& symbol);

}  // namespace ringtail::probes
