#pragma once

#include "actors/session_output.hpp"
#include "actors/session_programs.hpp"

namespace ringtail::actors {

/// The part of a session actor that carries out requests. The actor gives it one at a time.
class SessionCommands {
 public:
  using Settle = sinks::Sink::Settle;

  /// `on_rotation_due` runs on the actor.
  SessionCommands(SessionCore& core, SessionPrograms& programs, SessionOutput& output,
                  std::function<void()> on_rotation_due)
      : core_(core),
        programs_(programs),
        output_(output),
        on_rotation_due_(std::move(on_rotation_due)) {}

  void carry_out(const Command& command, const Answer<Reply>& answer);

  /// Puts `record` in force: in the rings, on disk, and then in the programs.
  void commit(store::SessionRecord record, const Answer<Done>& answer);

  void report(Settle how, const Answer<SessionStatus>& answer);

  void rotate_on_schedule(const std::function<void()>& next);

  bool is_destroying() const { return is_destroying_; }

 private:
  const SessionConfig& config() const { return core_.record.config; }
  const Tenant& tenant() const { return core_.threads.tenant; }
  std::string name() const { return quote(config().settings.name); }

  /// The requests that only change the configuration.
  template <class R>
  void edit(const R& request, const Answer<typename R::Reply>& answer);
  void check_and_commit(const store::SessionRecord& changed, const Answer<Done>& answer);
  void rotate(drain::Rotation::If condition, const Answer<Rotated>& answer);
  /// `listed` may name finished traces that the catalog has forgotten.
  void clear(std::vector<std::string> listed, const Answer<Done>& answer);
  void remove_files(const Answer<SessionStatus>& answer);

  template <class R>
  void run(const R& request, const Answer<typename R::Reply>& answer);
  void run(const request::EnableRules& enable, const Answer<Done>& answer);
  void run(const request::AddContexts& add, const Answer<Done>& answer);
  void run(const request::AddSnapshotOutput& add, const Answer<SnapshotOutput>& answer);
  void run(const request::RegisterConsumer& consumer, const Answer<Done>& answer);
  void run(const request::Stop& stop, const Answer<SessionStatus>& answer);
  void run(const request::DestroySession& destroy, const Answer<SessionStatus>& answer);
  void run(const request::GetStatus& get, const Answer<SessionStatus>& answer);
  void run(const request::Flush& flush, const Answer<Done>& answer);
  void run(const request::Clear& clear, const Answer<Done>& answer);
  void run(const request::RegenerateMetadata& regenerate, const Answer<Done>& answer);
  void run(const request::RegenerateStateDump& regenerate, const Answer<Done>& answer);
  void run(const request::RecordSnapshot& snapshot, const Answer<SnapshotTaken>& answer);

  SessionCore& core_;
  SessionPrograms& programs_;
  SessionOutput& output_;
  std::function<void()> on_rotation_due_;
  bool is_destroying_ = false;
};

}  // namespace ringtail::actors
