#include "actors/stream_actor.hpp"

namespace ringtail::actors {
namespace {

using BufferPtr = std::shared_ptr<drain::Buffer>;

Result<BufferPtr> obtain_buffer(const OpenStream& open) {
  const drain::StreamSpec& spec = open.spec;
  switch (open.source) {
    case OpenStream::Source::ring_file:
      return drain::Buffer::open(spec.geometry, spec.ring_file);
    case OpenStream::Source::returned:
      return drain::Buffer::adopt(spec.geometry, open.returned);
    default:
      return drain::Buffer::create(spec.geometry, spec.ring_file, spec.settings.preallocate);
  }
}

ChannelGauge usage_of(const drain::Buffer& buffer) {
  const ring::BufferView& view = buffer.view();
  ChannelGauge gauge{.capacity = view.ring_size};
  for (std::uint32_t index = 0, end = buffer.rings_in_use(); index < end; ++index) {
    gauge += {.used = ring::Reader(view, index).bytes_in_use(),
              .turned_away = view.control(index).lost_full};
  }
  return gauge;
}

class Stream : public ActorState<StreamActor> {
 public:
  Stream(Self self, SessionThreads threads, bool recording)
      : ActorState(self), threads_(std::move(threads)), recording_(recording) {}

  void handle(const OpenStream& open, const Answer<StreamGrant>& answer) {
    if (!grant_ && !opening_) {
      opening_ = true;
      run_on<BufferPtr>(
          *threads_.keeper,
          [open, tenant = threads_.tenant] {
            return tenant.provide(open.spec, [&] { return obtain_buffer(open); });
          },
          [this, open](const Result<BufferPtr>& buffer) { opened(open, buffer); });
    }
    when_open([this, answer] { answer(*grant_); });
  }

  void handle(const CloseStream& /*close*/, const Answer<drain::StreamReport>& answer) {
    handle(SetRecording{false}, [](const Result<Nothing>&) {});
    on_drain<drain::StreamReport>(answer, [routine = threads_.drain](const DrainPtr& stream) {
      return routine->finish(stream);
    });
  }

  void handle(SetRecording set, const Answer<Nothing>& answer) {
    recording_ = set.recording;
    if (drain_) {
      drain_->buffer().set_recording(recording_);
    }
    answer(Nothing{});
  }

  void handle(ReportCounts report, const Answer<drain::StreamReport>& answer) {
    on_drain<drain::StreamReport>(answer, [report](const DrainPtr& stream) {
      if (report.after == ReportCounts::After::flush) {
        stream->flush();
      }
      return stream->report();
    });
  }

  void handle(MeasureRings measure, const Answer<ChannelGauge>& answer) {
    if (measure.what == MeasureRings::What::usage) {
      return answer(drain_ ? usage_of(drain_->buffer()) : ChannelGauge{});
    }
    on_drain<ChannelGauge>(answer, [](const DrainPtr& stream) {
      return ChannelGauge{.written = stream->report().counts.bytes};
    });
  }

  void handle(CaptureRings /*capture*/, const Answer<Captures>& answer) {
    on_drain<Captures>(answer, [](const DrainPtr& stream) {
      return Captures{{std::make_shared<const drain::Capture>(stream->capture())}};
    });
  }

  void handle(ClearRings /*clear*/, const Answer<Nothing>& answer) {
    on_drain<Nothing>(answer, [](const DrainPtr& stream) {
      return stream->clear().map([] { return Nothing{}; });
    });
  }

 private:
  using DrainPtr = std::shared_ptr<drain::BufferDrain>;

  void opened(const OpenStream& open, const Result<BufferPtr>& buffer) {
    const ChannelSettings& settings = open.spec.settings;
    if (buffer) {
      (*buffer)->set_recording(recording_);
      drain_ = std::make_shared<drain::BufferDrain>(open.spec, *buffer, threads_.drain->target());
      threads_.drainer->post([routine = threads_.drain, stream = drain_, source = open.source] {
        if (source != OpenStream::Source::new_buffer) {
          stream->resume();
          // In a session that has been stopped meanwhile, nothing else would.
          stream->flush();
        }
        routine->add(stream);
      });
      const bool urgent = threads_.drain->is_urgent();
      const bool streams = open.spec.streams || urgent;
      grant_ = StreamGrant{{.buffer = open.spec.buffer,
                            .geometry = open.spec.geometry,
                            .wakes_consumer = streams && settings.read_timer_us == 0,
                            .preallocated = settings.preallocate,
                            // With nobody to make room, a program would wait for ever.
                            .blocking_timeout_us = streams ? settings.blocking_timeout_us : 0,
                            .urgent = urgent},
                           (*buffer)->fd(),
                           threads_.drainer->doorbell()};
    } else {
      grant_ = Result<StreamGrant>(fail(buffer.error()));
    }
    for (const std::function<void()>& work : std::exchange(postponed_, {})) {
      work();
    }
  }

  void when_open(std::function<void()> work) {
    if (grant_) {
      work();
    } else {
      postponed_.push_back(std::move(work));
    }
  }

  /// A stream that could not be opened has nothing to report, capture or clear.
  template <class T>
  void on_drain(const Answer<T>& answer, std::function<Result<T>(const DrainPtr&)> job) {
    when_open([this, answer, job = std::move(job)] {
      if (!drain_) {
        return answer(T{});
      }
      run_on<T>(*threads_.drainer, [job, stream = drain_] { return job(stream); }, answer);
    });
  }

  SessionThreads threads_;
  bool recording_;
  bool opening_ = false;
  std::optional<Result<StreamGrant>> grant_;
  /// Apart from its buffer, only for jobs on the drain thread.
  DrainPtr drain_;
  std::vector<std::function<void()>> postponed_;
};

}  // namespace

StreamActor spawn_stream(caf::actor_system& system, SessionThreads threads, bool recording) {
  return spawn<Stream>(system, std::move(threads), recording);
}

}  // namespace ringtail::actors
