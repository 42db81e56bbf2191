#pragma once

#include <map>
#include <unordered_map>

#include <tuple>
#include "shm/kernel/perf_record.hpp"
#include "shm/kernel/plan.hpp"

namespace ringtail::kernel {

/// Turns the records of probed instructions into events, and pairs the calls among them. It
/// outlasts a change of plan.
class ProbeEvents {
 public:
  class Output {
   public:
    /// Returns whether the event has passed its filters, or was not to meet them.
    virtual bool write_probe(OutputIndex output, std::uint32_t cpu, const Stamp& stamp, Bytes raw,
                             bool is_filtered) = 0;
    virtual void count_lost_probe(std::uint32_t cpu) = 0;

   protected:
    ~Output() = default;
  };

  enum class Outcome : std::uint8_t { taken, has_unread_number, has_forgotten_spans };

  /// `record` is as shm/probes/site.hpp says. Whatever it holds, it reads only inside it.
  Outcome take(const ProbeSites& plan, std::uint32_t cpu, const Stamp& stamp, Bytes record,
               Output& output);

  /// Call it when records have been missed. A return could then find the wrong entry, so the ends
  /// of the calls that are open now count as lost.
  void note_loss() { ++losses_; }

  void forget_open_spans() {
    frames_.clear();
    recorded_.clear();
  }

 private:
  struct Call {
    std::uint64_t function = 0;
    std::uint64_t began = 0;
    bool is_recorded = false;
    std::uint64_t losses_before = 0;
  };

  /// The calls that have one stack pointer: each but the last has jumped to the next.
  struct Frame {
    std::vector<Call> calls;
    /// The entry that they have just jumped to; any other begins a new call, and shows that these
    /// were left by an exception or the like.
    std::uint64_t next_entry = 0;
    std::uint64_t last_entry = 0;
  };

  /// A process and a stack pointer, since a coroutine may go on in another thread.
  using FrameKey = std::pair<std::int32_t, std::uint64_t>;

  struct Hit {
    const ProbeSites& plan;
    const probes::Site& site;
    std::uint32_t cpu = 0;
    Stamp stamp;
    Bytes record;
    Output& output;

    std::uint64_t word(std::size_t capture) const {
      return read_at<std::uint64_t>(record, probes::kSiteWordsOffset + 8 * capture);
    }
  };

  void enter(const Hit& hit, const FrameKey& key);
  void pass(const Hit& hit, const probes::Report& point);
  void leave(const Hit& hit, const FrameKey& key);
  bool write(const Hit& hit, const probes::Report& report, bool follows_recorded,
             std::uint64_t duration = 0);
  void append_text(const Hit& hit, std::size_t capture);

  std::map<FrameKey, Frame> frames_;
  /// By thread, span and 0, or by process, span and id: a bit for each open one, the innermost
  /// lowest, that is 1 if its beginning was recorded. Only for spans whose ends follow their
  /// beginnings.
  std::map<std::tuple<std::int32_t, std::uint64_t, std::uint64_t>, std::uint64_t> recorded_;
  std::uint64_t losses_ = 0;
  /// The event, with a word for each field and then the texts.
  std::string raw_;
};

}  // namespace ringtail::kernel
