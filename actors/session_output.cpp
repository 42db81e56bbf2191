#include "actors/session_output.hpp"

#include "actors/model/session_files.hpp"
#include "protocol/control/session_edits.hpp"
#include "shm/drain/open_output.hpp"
#include "shm/drain/output_directory.hpp"
#include "shm/drain/remote/destinations.hpp"

namespace ringtail::actors {
namespace {

Result<drain::Outlet> open_outlet(const Home& home, const drain::SessionRecord& record,
                                  remote::Reach reach) {
  const SessionSettings& settings = record.config.settings;
  return settings.streams() && !settings.streams_to_files()
             ? remote::open_destination(record, store_directories(home, record).front(), reach)
             : drain::open_output(record);
}

}  // namespace

void SessionOutput::open(const Answer<Nothing>& answer) {
  core_.on_drain<SharedFd>(
      [record = core_.record, home = core_.environment.home,
       urgent = core_.environment.urgent_output](drain::Drain& routine) -> Result<SharedFd> {
        RINGTAIL_LET(outlet, urgent ? drain::Outlet{urgent()}
                                    : open_outlet(home, record, remote::Reach::unless_restored));
        *routine.outlet() = std::move(outlet);
        const SessionSettings& settings = record.config.settings;
        return settings.streams_to_files() ? share(drain::mark_as_written(settings.output))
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
  drain::SessionRecord changed = core_.record;
  changed.config.settings = *settings;
  core_.on_drain<Nothing>(
      [changed, home = core_.environment.home, traces = core_.catalog.traces(),
       directory =
           core_.output_is_ours ? before.output : ""](drain::Drain& routine) -> Result<Nothing> {
        RINGTAIL_LET(outlet, open_outlet(home, changed, remote::Reach::now));
        const auto earlier = routine.replace_output(std::move(outlet.output));
        for (const auto& trace : traces) {
          earlier->remove_trace(trace->path());
        }
        earlier->settle(drain::Output::Settle::finish);
        ::rmdir(directory.c_str());
        return Nothing{};
      },
      on_success<Nothing>(answer, [this, settings, answer](Nothing) {
        mark_.reset();
        core_.record.config.settings = *settings;
        core_.save([answer] { answer(Done{}); });
      }));
}

void SessionOutput::schedule(std::function<void()> on_due) {
  core_.threads.drainer->post([routine = core_.threads.drain, wanted = core_.record.config.rotation,
                               due = core_.actor.weak_resumer(std::move(on_due))] {
    routine->rotation().set_schedule(wanted, due);
  });
}

void SessionOutput::rotate(const Answer<Rotated>& answer) {
  const std::time_t now = std::time(nullptr);
  core_.environment.on_rotation(core_.record.id, nullptr);
  core_.on_drain<Rotated>(
      [began = core_.record.chunk_began, now](drain::Drain& routine) {
        return routine.rotation().rotate(began, now);
      },
      on_success<Rotated>(answer, [this, now, answer](const Rotated& rotated) {
        core_.record.chunk = rotated.chunk + 1;
        core_.record.chunk_began = now;
        unannounced_.push_back(rotated);
        announce_chunks(
            [this, answer, rotated] { core_.save([answer, rotated] { answer(rotated); }); });
      }));
}

void SessionOutput::announce_chunks(const std::function<void()>& next) {
  if (unannounced_.empty()) {
    return next();
  }
  core_.on_drain<std::uint64_t>(
      [](drain::Drain& routine) {
        const drain::Outlet& outlet = *routine.outlet();
        return outlet.output ? outlet.chunk - outlet.output->chunks_on_their_way() : 0;
      },
      [this, next](const Result<std::uint64_t>& whole) {
        for (; !unannounced_.empty() && unannounced_.front().chunk < whole.value_or(0);
             unannounced_.pop_front()) {
          core_.environment.on_rotation(core_.record.id, &unannounced_.front());
        }
        if (!unannounced_.empty() && core_.record.config.active && !std::exchange(waits_, true)) {
          core_.actor.after(std::chrono::milliseconds(50), [this] {
            waits_ = false;
            announce_chunks([] {});
          });
        }
        next();
      });
}

void SessionOutput::rotate_unless_empty(const Answer<Rotated>& answer) {
  core_.on_drain<bool>([](drain::Drain& routine) { return routine.rotation().flush(); },
                       on_success<bool>(answer, [this, answer](bool holds_packets) {
                         holds_packets
                             ? rotate(answer)
                             : answer(fail(ErrorCode::not_found,
                                           "nothing has been recorded since the last rotation"));
                       }));
}

void SessionOutput::rotate_if_due(const Answer<Nothing>& answer) {
  core_.on_drain<bool>(
      [](drain::Drain& routine) { return routine.rotation().is_due(); },
      on_success<bool>(answer, [this, answer](bool due) {
        if (!due) {
          return answer(Nothing{});
        }
        rotate([this, answer](const Result<Rotated>& rotated) {
          if (!rotated) {
            core_.warn("a rotation failed, and the chunk goes on: " + rotated.error().message);
          }
          answer(Nothing{});
        });
      }));
}

void SessionOutput::write_snapshot(Captures copies, const std::vector<SnapshotOutput>& targets,
                                   const Answer<SnapshotTaken>& answer) {
  core_.on_drain<SnapshotTaken>(
      [copies = std::move(copies), targets, record = core_.record](drain::Drain&) {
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

void SessionOutput::clear(const std::vector<std::string>& finished,
                          const std::vector<drain::StreamSpec>& orphans,
                          const Answer<Done>& answer) {
  core_.on_drain<Done>(
      [finished, orphans](drain::Drain& routine) -> Result<Done> {
        drain::Outlet& outlet = *routine.outlet();
        for (const std::string& path : outlet.output ? finished : std::vector<std::string>{}) {
          outlet.output->remove_trace(path);
        }
        for (const drain::StreamSpec& spec : orphans) {
          RINGTAIL_TRY(outlet.output ? drain::remove_streams(spec, *outlet.output) : Result<>());
        }
        return Done{};
      },
      answer);
}

void SessionOutput::settle(drain::Output::Settle how, SessionStatus status,
                           const Answer<SessionStatus>& answer) {
  if (!core_.record.config.settings.streams()) {
    return answer(std::move(status));
  }
  core_.on_drain<SessionStatus>(
      [how, status = std::move(status)](drain::Drain& routine) mutable {
        std::unique_ptr<drain::Output>& output = routine.outlet()->output;
        const drain::Shortfall shortfall = output ? output->settle(how) : drain::Shortfall{};
        for (std::size_t channel = 0;
             channel < std::min(shortfall.undelivered.size(), status.channels.size()); ++channel) {
          Counts& counts = status.channels[channel].counts;
          const std::uint64_t lost = std::min(shortfall.undelivered[channel], counts.recorded);
          counts.recorded -= lost;
          counts.lost.output_failed += lost;
        }
        status.warnings.insert(status.warnings.end(), shortfall.warnings.begin(),
                               shortfall.warnings.end());
        if (how == drain::Output::Settle::finish) {
          output.reset();
        }
        return std::move(status);
      },
      [this, answer](const Result<SessionStatus>& settled) {
        announce_chunks([answer, settled] { answer(settled); });
      });
}

void SessionOutput::finish(const std::vector<std::string>& traces,
                           const std::function<void()>& next) {
  constexpr int kFollowerTurns = 30;
  const auto end = [this, next] {
    mark_.reset();
    await_followers(kFollowerTurns, next);
  };
  if (core_.record.chunk == 0 && core_.record.config.rotation == RotationSchedule{}) {
    return end();
  }
  core_.on_drain<bool>(
      [](drain::Drain& routine) { return routine.rotation().flush(); },
      [this, traces, end](const Result<bool>& holds_packets) {
        if (holds_packets && !*holds_packets) {
          // To a relay or a consumer this would mean that earlier chunks were cleared too.
          const bool is_local = core_.record.config.settings.streams_to_files();
          return clear(is_local ? traces : std::vector<std::string>{}, {},
                       [end](const Result<Done>&) { end(); });
        }
        rotate([this, end](const Result<Rotated>& rotated) {
          if (!rotated) {
            core_.warn("the last chunk is not in the archives: " + rotated.error().message);
          }
          end();
        });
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
