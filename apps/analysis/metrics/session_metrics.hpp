#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "apps/analysis/metrics/figures.hpp"
#include "apps/analysis/metrics/held_events.hpp"
#include "apps/analysis/source/source.hpp"
#include "protocol/messages/replies.hpp"

namespace ringtail::analysis::metrics {

struct Options {
  std::string session;
  std::vector<std::string> patterns;
  std::uint32_t most_names = 1000;
};

/// Makes metrics of what a follower of a session gets. Only `text` may be called on other threads.
class SessionMetrics {
 public:
  SessionMetrics(const Options& options, Source::Warn warn)
      : choice_{.patterns = options.patterns},
        warn_(std::move(warn)),
        figures_(options.session, options.most_names) {}

  Result<> take(Followed followed);
  void take(const SessionStatus& status);
  /// What comes next does not follow on from what came last.
  void note_interruption();

  std::string text() const;

 private:
  struct Trace {
    std::shared_ptr<reader::Metadata> metadata;
    /// Each can be read alone.
    std::vector<FollowedStream> streams;
    std::vector<HeldEvent> held;
    /// The daemon sends the metadata again unless its last answer had the trace.
    bool is_in_last_answer = false;
  };

  /// Models all that is waiting.
  Result<> run_round();
  void warn_once(const std::string& message);

  const SourceOptions choice_;
  Source::Warn warn_;
  std::vector<std::string> warnings_;
  /// By path.
  std::map<std::string, Trace> traces_;
  std::size_t waiting_bytes_ = 0;
  Time settled_until_ = 0;
  bool has_missed_ = false;
  bool holds_recent_events_ = false;
  std::chrono::steady_clock::time_point last_round_;

  mutable std::mutex mutex_;
  Figures figures_;
};

}  // namespace ringtail::analysis::metrics
