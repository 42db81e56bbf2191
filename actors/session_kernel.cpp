#include "actors/session_kernel.hpp"

#include <fcntl.h>

#include "protocol/os/file.hpp"
#include "protocol/session/kernel_rules.hpp"
#include "protocol/wire/encoding.hpp"
#include "shm/kernel/source_thread.hpp"

namespace ringtail::actors {

Result<> SessionKernel::start() {
  if (!thread_) {
    RINGTAIL_LET(started,
                 kernel::SourceThread::start(
                     [owner = core_.record.owner](const std::string& path) -> Result<UniqueFd> {
                       RINGTAIL_LET(rights, ActingAs::user(owner));
                       return open_file(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
                     }));
    thread_ = started;
  }
  return {};
}

std::int32_t SessionKernel::launcher() const {
  return core_.record.config.settings.ends_with_creator ? core_.record.creator_pid : 0;
}

Answer<SessionKernel::Warnings> SessionKernel::warn_then(std::function<void()> next) {
  return [this, next = std::move(next)](const Result<Warnings>& warnings) {
    for (const std::string& warning : warnings ? *warnings : Warnings{warnings.error().message}) {
      core_.warn(warning);
    }
    next();
  };
}

Answer<SessionKernel::Warnings> SessionKernel::flag_then(std::function<void()> next) {
  return [this, answer = warn_then(std::move(next))](const Result<Warnings>& warnings) {
    if (warnings && !warnings->empty()) {
      core_.note_flaw(warnings->front());
    }
    answer(warnings);
  };
}

void SessionKernel::check(const SessionConfig& config, const Answer<Nothing>& answer) {
  if (!has_kernel_channel(config)) {
    return answer(Nothing{});
  }
  if (const Result<> started = start(); !started) {
    return answer(fail(started.error()));
  }
  core_.actor.run_on<Nothing>(
      *thread_,
      [source = &thread_->source(), config, launcher = launcher()] {
        return source->check(config, launcher).map([] { return Nothing{}; });
      },
      answer);
}

void SessionKernel::publish(const std::function<void()>& next) {
  if (!has_kernel_channel(core_.record.config)) {
    return next();
  }
  if (const Result<> started = start(); !started) {
    return warn_then(next)(fail(started.error()));
  }
  core_.threads.drainer->post([routine = core_.threads.drain] { routine->use_monotonic_clock(); });
  core_.actor.run_on<kernel::Prepared>(
      *thread_,
      [source = &thread_->source(), config = core_.record.config, launcher = launcher()] {
        return source->prepare(config, launcher);
      },
      on_success<kernel::Prepared>(warn_then(next), [this, next](const kernel::Prepared& prepared) {
        warn_then([&] { connect(prepared, next); })(prepared.warnings);
      }));
}

void SessionKernel::connect(const kernel::Prepared& prepared, const std::function<void()>& next) {
  const SessionConfig& config = core_.record.config;
  Planner planner(core_.record, core_.catalog, unavailable_);
  auto outlets = std::make_shared<std::vector<kernel::ChannelTarget>>();
  for (const auto& [index, channel] : prepared.channels) {
    for (std::size_t rule = 0; rule < channel.rules.size(); ++rule) {
      met_.kernel_rules[wire::encode(config.channels[index].rules[rule].rule)] =
          channel.rules[rule];
    }
    kernel::ChannelTarget& outlet = outlets->emplace_back(kernel::ChannelTarget{
        index, config.active && config.channels[index].enabled && !channel.outputs.empty(),
        core_.record.state_dumps});
    if (!outlet.recording) {
      continue;
    }
    outlet.grant.buffer = planner.kernel_buffer(index, channel.outputs.size());
    outlet.header = core_.catalog.stream_class(kKernelOwner, index)->header;
    for (const kernel::RecordedEvent& output : channel.outputs) {
      outlet.event_ids.push_back(core_.catalog.event_id(
          kKernelOwner, index, app::encode_schema(output.type->schema), output.contexts));
    }
  }
  core_.after_journal([this, outlets, next] {
    Gather<Nothing> opened;
    for (kernel::ChannelTarget& outlet : *outlets) {
      if (outlet.recording) {
        open_(outlet.grant.buffer,
              [outlets, &outlet, step = opened.next()](const Result<StreamGrant>& stream) {
                if (stream) {
                  outlet.grant = stream->grant;
                  outlet.buffer = stream->buffer;
                  outlet.doorbell = stream->doorbell;
                }
                step(Nothing{});
              });
      }
    }
    opened.then([this, outlets, next](const Gather<Nothing>::All&) {
      core_.actor.run_on<Warnings>(
          *thread_, [source = &thread_->source(), outlets] { return source->apply(*outlets); },
          flag_then(next));
    });
  });
}

void SessionKernel::settle(const std::function<void()>& next) {
  if (!thread_) {
    return next();
  }
  core_.actor.run_on<Warnings>(
      *thread_, [source = &thread_->source()] { return source->settle(); }, flag_then(next));
}

void SessionKernel::close(const std::function<void()>& next) {
  if (!thread_) {
    return next();
  }
  core_.actor.run_on<Warnings>(
      *thread_,
      [source = &thread_->source()] {
        Warnings warnings = source->settle();
        source->close();
        return warnings;
      },
      flag_then(next));
}

}  // namespace ringtail::actors
