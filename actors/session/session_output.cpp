#include "actors/session/session_output.hpp"

namespace ringtail::actors {

SessionOutput::SessionOutput(ActorContext& actor, CommandQueue& queue,
                             const Environment& environment, const Credentials& owner, Setup setup)
    : actor_(actor),
      queue_(queue),
      home_(environment.home),
      drain_(std::move(setup.drain)),
      files_(std::move(setup.store_thread), std::make_shared<SessionFiles>(owner)),
      slow_files_(environment, "slow-output", SessionFiles(owner)),
      observer_(std::move(setup.observer)) {}

template <class Command>
Task<typename Command::Reply> SessionOutput::run_slowly(Command command) {
  // With no thread to be had, the journal waits too.
  const Task<typename Command::Reply> running =
      actor_.run(slow_files_.start().value_or(files_), std::move(command));
  queue_.lend();
  Result<typename Command::Reply> reply = RINGTAIL_AWAIT(running);
  RINGTAIL_AWAIT(queue_.take_back());
  co_return reply;
}

Task<SessionConfig> SessionOutput::prepare(SessionConfig config, bool is_ours) {
  directory_is_ours_ = is_ours;
  return actor_.run(files_, SessionFiles::Prepare{std::move(config), is_ours});
}

Task<> SessionOutput::lock_rings(std::string shm_path) {
  if (!shm_path.empty()) {
    RINGTAIL_CO_LET(lock, actor_.run(files_, SessionFiles::LockRings{std::move(shm_path)}));
    rings_lock_ = std::move(lock);
  }
  co_return {};
}

sinks::SinkRequest SessionOutput::request_for(const store::SessionRecord& record) const {
  sinks::SinkRequest request = sink_request(record, place_of(record.config.settings));
  request.send_log = store::directories_of(home_, record).front() + store::kSendLogFile;
  request.observer = observer_;
  return request;
}

Task<> SessionOutput::open(const store::SessionRecord& record) {
  return on_drain(drain::OpenSink{request_for(record), record.owner.umask});
}

Task<> SessionOutput::hand_over(SessionSettings before, store::SessionRecord record,
                                drain::Ending ending) {
  drain::ReplaceSink replace;
  replace.request = request_for(record);
  replace.request.must_reach = true;
  for (const auto& trace : ending.traces) {
    replace.traces.push_back(trace->path());
  }
  RINGTAIL_CO_LET(earlier, on_drain(std::move(replace)));
  RINGTAIL_AWAIT(remove_if_unused(std::move(before.output)));
  RINGTAIL_AWAIT(run_slowly(SessionFiles::FinishSink{std::move(earlier)}));
  co_return {};
}

Task<> SessionOutput::try_snapshot_output(SessionConfig config, SnapshotOutput output) {
  return run_slowly(SessionFiles::TrySnapshotOutput{std::move(config), std::move(output)});
}

Task<SnapshotTaken> SessionOutput::write_snapshots(SessionFiles::WriteSnapshots write) {
  return run_slowly(std::move(write));
}

Task<sinks::Shortfall> SessionOutput::settle(sinks::Sink::Settle how,
                                             std::optional<drain::Ending> ending) {
  if (how != sinks::Sink::Settle::nothing) {
    RINGTAIL_CO_LET(backlog, on_drain(drain::BeginSettling{how, std::move(ending)}));
    if (backlog) {
      RINGTAIL_AWAIT(run_slowly(SessionFiles::AwaitBacklog{std::move(backlog)}));
    }
  }
  co_return RINGTAIL_AWAIT(on_drain(drain::EndSettling{how}));
}

Task<> SessionOutput::end_followers() {
  constexpr int kMostLooks = 100;
  for (int looks = 0; looks < kMostLooks; ++looks) {
    RINGTAIL_CO_LET(some_will_ask, on_drain(drain::EndFollowers{}));
    if (!some_will_ask) {
      break;
    }
    RINGTAIL_AWAIT(actor_.sleep(std::chrono::milliseconds(10)));
  }
  co_return {};
}

Task<> SessionOutput::remove_if_unused(std::string directory) {
  if (!directory_is_ours_) {
    return Result<>();
  }
  return actor_.run(files_, SessionFiles::RemoveIfEmpty{std::move(directory)});
}

}  // namespace ringtail::actors
