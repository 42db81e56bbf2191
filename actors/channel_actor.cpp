#include "actors/channel_actor.hpp"

#include <map>

namespace ringtail::actors {
namespace {

class Channel : public ActorState<ChannelActor> {
 public:
  Channel(Self self, SessionThreads threads, const Counts& retired)
      : ActorState(self), threads_(std::move(threads)), retired_{.counts = retired} {}

  void handle(OpenStream open, Answer<StreamGrant> answer) {
    StreamActor& stream = streams_[open.spec.buffer];
    if (!stream) {
      stream = spawn_stream(system(), threads_, recording_);
    }
    ask(stream, std::move(open), std::move(answer));
  }

  void handle(CloseStream close, const Answer<drain::StreamReport>& answer) {
    const auto found = streams_.find(close.buffer);
    if (found == streams_.end()) {
      return answer(drain::StreamReport{});
    }
    ask(found->second, close, [this, close, answer](const Result<drain::StreamReport>& report) {
      if (streams_.erase(close.buffer) > 0 && report) {
        retired_ += *report;
      }
      answer(report);
    });
  }

  void handle(SetRecording set, const Answer<Nothing>& answer) {
    if (std::exchange(recording_, set.recording) == set.recording) {
      return answer(Nothing{});
    }
    ask_all(set, {}, answer);
  }

  void handle(ReportCounts report, const Answer<drain::StreamReport>& answer) {
    ask_all(report, retired_, answer);
  }

  void handle(MeasureRings measure, const Answer<ChannelGauge>& answer) {
    ask_all(measure, {.turned_away = retired_.counts.lost.full, .written = retired_.counts.bytes},
            answer);
  }

  void handle(CaptureRings capture, const Answer<Captures>& answer) {
    ask_all(capture, {}, answer);
  }

  void handle(ClearRings clear, const Answer<Nothing>& answer) {
    retired_ = {};
    ask_all(clear, {}, answer);
  }

 private:
  template <Message M>
  void ask_all(const M& message, typename M::Reply start, const Answer<typename M::Reply>& answer) {
    Gather<typename M::Reply> replies;
    for (const auto& [buffer, stream] : streams_) {
      ask(stream, message, replies.next());
    }
    replies.sum(std::move(start), answer);
  }

  SessionThreads threads_;
  bool recording_ = false;
  std::map<app::BufferId, StreamActor> streams_;
  drain::StreamReport retired_;
};

}  // namespace

ChannelActor spawn_channel(caf::actor_system& system, SessionThreads threads,
                           const Counts& retired) {
  return spawn<Channel>(system, std::move(threads), retired);
}

}  // namespace ringtail::actors
