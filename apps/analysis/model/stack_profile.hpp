#pragma once

// Threads' running or blocked time, summed by stack.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis {

enum class ProfiledTime : std::uint8_t { running, blocked };

/// A tree of calls. Below the root are the names of threads, and below those their functions.
class StackProfile {
 public:
  enum class Kind : std::uint8_t { thread, program, runtime, kernel };

  struct Node {
    std::string_view name;
    Kind kind = Kind::thread;
    /// In nanoseconds, with its children's and without.
    std::uint64_t total = 0;
    std::uint64_t own = 0;
    /// By name.
    std::map<std::string_view, Node> children;
  };

  /// The names from a thread down to its call, of time with this stack. `is_short` is for a wait
  /// that was too short to get one.
  static std::vector<std::pair<std::string, Kind>> path_of(Model& model, std::string_view thread,
                                                           StackId stack, CallId call,
                                                           bool is_short);

  /// With a pattern or a filter in the source, only the time that threads spent in the chosen
  /// spans, or working for them. Fails if the trace cannot give that kind of time.
  static Result<StackProfile> read(Model& model, ProfiledTime kind);

  /// Its names last as long as this and the model.
  const Node& root() const { return root_; }

 private:
  class Summer;

  std::string_view keep(std::string text) { return *texts_.insert(std::move(text)).first; }

  Node root_{"all"};
  std::set<std::string> texts_;
};

}  // namespace ringtail::analysis
