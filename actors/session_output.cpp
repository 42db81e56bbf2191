#include "actors/session_output.hpp"

#include "actors/model/session_files.hpp"
#include "protocol/os/file.hpp"
#include "protocol/session/destination.hpp"
#include "protocol/session/edits.hpp"
#include "shm/sinks/files/archives.hpp"
#include "shm/sinks/files/output_directory.hpp"
#include "shm/sinks/relay/destinations.hpp"
#include "shm/store/open_output.hpp"

namespace ringtail::actors {
namespace {

Result<sinks::ActiveSink> open_outlet(const Environment& environment,
                                      const store::SessionRecord& record, sinks::Reach reach) {
  const SessionSettings& settings = record.config.settings;
  if (!settings.streams() || is<place::Directory>(place_of(settings))) {
    return store::open_output(record);
  }
  return sinks::open_destination(
      record, store_directories(environment.home, record).front(), reach,
      [announce = environment.on_rotation, id = record.id](const std::string& url) {
        const Rotated arrived{sinks::chunk_id(url.substr(url.rfind('/') + 1)).value_or(0), url};
        announce(id, &arrived);
      });
}

}  // namespace

void SessionOutput::open(const Answer<Nothing>& answer) {
  core_.on_drain<SharedFd>(
      [record = core_.record,
       environment = core_.environment](drain::Drain& routine) -> Result<SharedFd> {
        const auto& urgent = environment.urgent_output;
        RINGTAIL_LET(outlet, urgent
                                 ? sinks::ActiveSink{urgent()}
                                 : open_outlet(environment, record, sinks::Reach::unless_restored));
        *routine.target() = std::move(outlet);
        const SessionSettings& settings = record.config.settings;
        return is<place::Directory>(place_of(settings))
                   ? share(sinks::mark_as_written(settings.output))
                   : nullptr;
      },
      on_success<SharedFd>(answer, [this, answer](SharedFd mark) {
        mark_ = std::move(mark);
        answer(Nothing{});
      }));
}

void SessionOutput::hand_over(const std::string& socket, const Answer<Done>& answer) {
  const SessionSettings before = core_.record.config.settings;
  const Result<SessionSettings> settings = with_consumer(before, socket);
  if (!settings) {
    return answer(fail(settings.error()));
  }
  if (core_.record.chunk_began != 0) {
    return answer(fail(ErrorCode::already_started,
                       "session " + quote(before.name) + " has been started, so its output stays"));
  }
  store::SessionRecord changed = core_.record;
  changed.config.settings = *settings;
  using OutputPtr = std::shared_ptr<sinks::Sink>;
  core_.on_drain<OutputPtr>(
      [changed, environment = core_.environment, traces = core_.catalog.traces(),
       directory =
           core_.output_is_ours ? before.output : ""](drain::Drain& routine) -> Result<OutputPtr> {
        RINGTAIL_LET(outlet, open_outlet(environment, changed, sinks::Reach::now));
        OutputPtr earlier = routine.replace_output(std::move(outlet.sink));
        for (const auto& trace : traces) {
          earlier->remove_empty_trace(trace->path());
        }
        ::rmdir(directory.c_str());
        return earlier;
      },
      on_success<OutputPtr>(answer, [this, settings, answer](const OutputPtr& earlier) {
        mark_.reset();
        core_.record.config.settings = *settings;
        core_.on_courier<void>(
            [earlier] {
              sinks::finish_and_wait(*earlier);
              return Result<>();
            },
            [this, answer](const Result<>&) { core_.save([answer] { answer(Done{}); }); });
      }));
}

drain::Drain::Ending SessionOutput::ending() const {
  const std::string& flaw = core_.catalog.flaw();
  return flaw.empty() ? drain::Drain::Ending{} : drain::Drain::Ending{flaw, core_.catalog.traces()};
}

void SessionOutput::seal() {
  core_.threads.drainer->post(
      [routine = core_.threads.drain, known = ending()] { routine->seal(known); });
}

void SessionOutput::schedule(std::function<void()> on_due) {
  core_.threads.drainer->post([routine = core_.threads.drain, wanted = core_.record.config.rotation,
                               due = core_.actor.weak_resumer(std::move(on_due))] {
    routine->rotation().set_schedule(wanted, due);
  });
}

void SessionOutput::rotate(drain::Rotation::If condition,
                           const Answer<std::optional<Rotated>>& answer) {
  using Chunk = std::optional<Rotated>;
  const std::time_t now = std::time(nullptr);
  // A flaw that no trace of this chunk can state is left to the next.
  const bool states_flaw =
      !core_.catalog.flaw().empty() &&
      !(core_.catalog.traces().empty() && core_.catalog.finished_paths().empty());
  core_.on_drain<Chunk>(
      [condition, announce = core_.environment.on_rotation, id = core_.record.id,
       began = core_.record.chunk_began, now,
       known = ending()](drain::Drain& routine) -> Result<Chunk> {
        if (!routine.rotation().holds(condition)) {
          return std::nullopt;
        }
        announce(id, nullptr);
        return routine.rotate(known, began, now);
      },
      on_success<Chunk>(answer, [this, now, states_flaw, answer](const Chunk& rotated) {
        if (!rotated) {
          return answer(rotated);
        }
        // A sender announces its own, when they have arrived.
        if (is<place::Directory>(place_of(core_.record.config.settings))) {
          core_.environment.on_rotation(core_.record.id, &*rotated);
        }
        core_.record.chunk = rotated->chunk + 1;
        core_.record.chunk_began = now;
        core_.catalog.archive_finished();
        if (states_flaw) {
          core_.catalog.record(store::fact::Flawed{});
        }
        core_.save([this, answer, rotated] {
          core_.after_journal([answer, rotated] { answer(rotated); });
        });
      }));
}

void SessionOutput::write_snapshot(Captures copies, const std::vector<SnapshotOutput>& targets,
                                   const Answer<SnapshotTaken>& answer) {
  if (const std::string& flaw = core_.catalog.flaw(); !flaw.empty()) {
    copies.parts.push_back(std::make_shared<const drain::Capture>(drain::Capture{.flaw = flaw}));
  }
  core_.on_courier<SnapshotTaken>(
      [copies = std::move(copies), targets, record = core_.record] {
        return write_snapshots(copies.parts, targets, record);
      },
      on_success<SnapshotTaken>(answer, [this, answer](SnapshotTaken taken) {
        ++core_.record.snapshots_taken;
        core_.save([answer, taken = std::move(taken)] { answer(taken); });
      }));
}

void SessionOutput::follow(std::uint64_t follower, const Answer<Followed>& answer) {
  core_.on_drain<Followed>(
      [follower, offset = core_.record.clock.epoch_offset_ns](drain::Drain& routine) {
        return routine.followers().follow(follower, offset);
      },
      answer);
}

void SessionOutput::list_process_traces(
    const std::function<void(const std::vector<std::string>&)>& next) {
  using Paths = std::vector<std::string>;
  const SessionSettings& settings = core_.record.config.settings;
  if (!is<place::Directory>(place_of(settings)) || core_.catalog.forgotten_paths() == 0) {
    return next({});
  }
  core_.on_drain<Paths>(
      [output = settings.output](drain::Drain&) -> Result<Paths> {
        RINGTAIL_LET(paths, list_directory(output + "/ust/pid"));
        for (std::string& path : paths) {
          path.insert(0, "ust/pid/");
        }
        return std::move(paths);
      },
      [next](const Result<Paths>& paths) { next(paths.value_or(Paths{})); });
}

void SessionOutput::clear(const std::vector<std::string>& finished,
                          const std::vector<drain::StreamSpec>& orphans,
                          const Answer<Nothing>& answer) {
  core_.on_drain<Nothing>(
      [finished, orphans](drain::Drain& routine) -> Result<Nothing> {
        sinks::ActiveSink& outlet = *routine.target();
        for (const std::string& path : outlet.sink ? finished : std::vector<std::string>{}) {
          outlet.sink->remove_trace(path);
        }
        for (const drain::StreamSpec& spec : orphans) {
          RINGTAIL_TRY(outlet.sink ? drain::remove_streams(spec, *outlet.sink) : Result<>());
        }
        routine.start_afresh();
        return Nothing{};
      },
      answer);
}

void SessionOutput::settle(sinks::Sink::Settle how, SessionStatus status,
                           const Answer<SessionStatus>& answer) {
  if (!core_.record.config.settings.streams()) {
    return answer(std::move(status));
  }
  if (how == sinks::Sink::Settle::nothing) {
    return count_shortfall(how, std::move(status), answer);
  }
  using Wait = std::function<void()>;
  core_.on_drain<Wait>(
      [how, known = ending(), is_active = core_.record.config.active](drain::Drain& routine) {
        is_active ? routine.prepare({}) : routine.seal(known);
        const std::unique_ptr<sinks::Sink>& output = routine.target()->sink;
        return output ? output->begin_settling(how) : Wait();
      },
      on_success<Wait>(answer, [this, how, status = std::move(status), answer](const Wait& wait) {
        if (!wait) {
          return count_shortfall(how, status, answer);
        }
        core_.on_courier<void>(
            [wait] {
              wait();
              return Result<>();
            },
            [this, how, status, answer](const Result<>&) { count_shortfall(how, status, answer); });
      }));
}

void SessionOutput::count_shortfall(sinks::Sink::Settle how, SessionStatus status,
                                    const Answer<SessionStatus>& answer) {
  core_.on_drain<SessionStatus>(
      [how, status = std::move(status)](drain::Drain& routine) mutable {
        std::unique_ptr<sinks::Sink>& output = routine.target()->sink;
        const sinks::Shortfall shortfall = output ? output->settle(how) : sinks::Shortfall{};
        for (std::size_t channel = 0;
             channel < std::min(shortfall.undelivered.size(), status.channels.size()); ++channel) {
          Counts& counts = status.channels[channel].counts;
          const std::uint64_t lost = std::min(shortfall.undelivered[channel], counts.recorded);
          counts.recorded -= lost;
          counts.lost.output_failed += lost;
        }
        status.warnings.insert(status.warnings.end(), shortfall.warnings.begin(),
                               shortfall.warnings.end());
        if (how == sinks::Sink::Settle::finish) {
          output.reset();
        }
        return std::move(status);
      },
      answer);
}

void SessionOutput::finish(const std::vector<std::string>& traces,
                           const std::function<void()>& next) {
  constexpr int kFollowerTurns = 100;
  const auto end = [this, next] {
    mark_.reset();
    await_followers(kFollowerTurns, next);
  };
  if (core_.record.chunk == 0 && core_.record.config.rotation == RotationSchedule{}) {
    return end();
  }
  using If = drain::Rotation::If;
  rotate(core_.catalog.flaw().empty() || traces.empty() ? If::not_empty : If::always,
         [this, traces, end](const Result<std::optional<Rotated>>& rotated) {
           if (!rotated) {
             core_.warn("the last chunk is not in the archives: " + rotated.error().message);
           } else if (!*rotated) {
             core_.threads.drainer->post([routine = core_.threads.drain, traces] {
               const std::unique_ptr<sinks::Sink>& output = routine->target()->sink;
               for (const std::string& path : output ? traces : std::vector<std::string>{}) {
                 output->remove_empty_trace(path);
               }
             });
           }
           end();
         });
}

void SessionOutput::await_followers(int turns, const std::function<void()>& next) {
  core_.on_drain<bool>([](drain::Drain& routine) { return routine.followers().end(); },
                       [this, turns, next](const Result<bool>& waiting) {
                         if (turns == 0 || !waiting.value_or(false)) {
                           return next();
                         }
                         core_.actor.after(std::chrono::milliseconds(10), [this, turns, next] {
                           await_followers(turns - 1, next);
                         });
                       });
}

}  // namespace ringtail::actors
