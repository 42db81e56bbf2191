#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "actors/model/planner.hpp"
#include "actors/model/rule_report.hpp"
#include "actors/session_core.hpp"
#include "actors/session_kernel.hpp"

namespace ringtail::actors {

/// The part of a session actor that keeps programs, and their streams, in step with its
/// configuration.
class SessionPrograms {
 public:
  explicit SessionPrograms(SessionCore& core) : core_(core) {}

  void announce(const Announce& announce, const Answer<Nothing>& answer);
  void complain(const Complain& complaint);
  void withdraw(std::uint64_t program);

  /// Must be called at once whenever the session's record has changed.
  void forget_plans() { planner_.reset(); }

  /// Gives every program its plan, and answers when they have applied it.
  void publish(const Answer<Done>& answer);

  /// Fails if `config`, which is about to be committed, asks for what cannot be recorded.
  void check(const SessionConfig& config, const Answer<Nothing>& answer) {
    kernel_.check(config, answer);
  }

  /// Goes on once every event so far is in the session's rings.
  void settle(const std::function<void()>& next) { kernel_.settle(next); }

  /// Goes on at a moment when no stream is being closed.
  void between_closings(const std::function<void()>& next);

  /// Takes over the buffers that the catalog names, as far as they can be had.
  void restore();

  /// Takes the session away from every program, and closes every stream.
  void close(const std::function<void()>& done);

  const Acquaintance& acquaintance() const { return met_; }
  std::uint32_t admitted() const;
  /// Buffers of an earlier daemon that no program has returned.
  std::size_t missing_buffers() const { return missing_.size(); }
  /// Whether what those hold still belongs in a snapshot.
  bool awaits_buffers() const { return takes_buffers_back_ && !missing_.empty(); }
  /// For `clear`: those buffers, which from now on are not taken back.
  std::vector<drain::StreamSpec> give_up_missing();

 private:
  struct Member {
    ProgramPtr program;
    AppActor app;
    bool admitted = false;
    /// Whether the app actor holds a plan of ours that is not empty.
    bool has_plan = false;
    /// Plans are numbered, because a later one may be ready first.
    std::uint64_t sent = 0;
  };

  void publish_to_programs(const Answer<Done>& answer);
  void adopt(const Announce& announce);
  void review(Member& member, bool has_new_types);
  void plan(Member& member, SetPlan::Await await, const Answer<Delivery>& answer);
  void open_streams(std::vector<app::ChannelPlan> plans,
                    const std::function<void(std::vector<PlannedChannel>)>& next);
  void open_stream(app::BufferId buffer, OpenStream::Source source, SharedFd returned,
                   const Answer<StreamGrant>& answer);
  void close_stream(app::BufferId buffer, const Answer<Nothing>& answer);
  void watch_departed();
  void retire(const store::Owner& owner);

  SessionCore& core_;
  std::optional<Planner> planner_;
  std::map<std::uint64_t, Member> members_;
  Acquaintance met_;
  std::uint64_t last_plan_ = 0;
  bool closing_ = false;
  std::set<app::BufferId> missing_;
  bool takes_buffers_back_ = true;
  /// Processes with buffers of their own that have disconnected, but may still be writing.
  std::set<store::Owner> departed_;
  bool watching_departed_ = false;
  std::size_t streams_closing_ = 0;
  std::function<void()> after_closings_;
  /// Those that have ended, oldest first, and whose rings are kept for a snapshot.
  std::deque<store::Owner> ended_;
  SessionKernel kernel_{core_, missing_, met_,
                        [this](app::BufferId buffer, const Answer<StreamGrant>& answer) {
                          open_stream(buffer, OpenStream::Source::new_buffer, nullptr, answer);
                        }};
};

}  // namespace ringtail::actors
