#include "apps/analysis/metrics/round.hpp"

#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis::metrics {
namespace {

/// 0 if it is not known.
std::int32_t pid_outside_containers(const Process& process, const reader::Event& event) {
  const std::uint64_t cycles = static_cast<std::uint64_t>(event.time) -
                               event.type->stream->clock.value_or(reader::Clock()).offset;
  const ProcessRemark* remark =
      event.stream->trace->metadata->processes.holder(process.pid, process.space, cycles).remark;
  if (remark != nullptr) {
    return remark->pid;
  }
  return process.space == 0 && process.pid > 0 ? static_cast<std::int32_t>(process.pid) : 0;
}

class RoundListener final : public Listener {
 public:
  RoundListener(Model& model, const Round& round, Figures& figures)
      : model_(model), round_(round), figures_(figures) {}

  std::uint64_t* describe(const reader::EventClass& type, const EventRoles& /*roles*/) {
    return &counts_[type.name];
  }

  void count(const reader::Event& event, const Thread& /*thread*/, std::uint64_t* count) const {
    *count += round_.is_held[event.stream->index] ? 0 : 1;
  }

  void counter(const Thread& thread, const reader::Event& event, const reader::Value& value) {
    const std::string& name = event.type->name;
    counters_.try_emplace({name, thread.process->index}, name, *thread.process)
        .first->second.add(event.time, value);
    if (!pids_.contains(thread.process->index)) {
      pids_[thread.process->index] = pid_outside_containers(*thread.process, event);
    }
  }

  void began(const Span& span, const reader::Event& event) override {
    beginnings_.resize(std::max<std::size_t>(beginnings_.size(), span.slot + 1));
    const bool is_needed = span.begin <= round_.settled_until && needs_partner(*event.type);
    beginnings_[span.slot] = is_needed ? hold(event) : HeldEvent();
  }

  void ended(const Span& span, const reader::Event* event, const Work* /*work*/) override {
    if (span.kind == SpanKind::function) {
      return;
    }
    const bool stands_alone = event != nullptr && !needs_partner(*event->type);
    if (stands_alone || (event != nullptr && event->time <= round_.settled_until)) {
      const bool is_in_doubt = round_.has_missed && !stands_alone && !span.is_request;
      if (span.is_measured() && !is_in_doubt) {
        row_of(span.name).add(span.duration());
      } else if (span.has_beginning() || span.outcome != SpanOutcome::without_thread) {
        ++row_of(span.name).untimed;
      }
    } else if (span.has_beginning() && !beginnings_[span.slot].record.empty()) {
      // The next round would not know of a loss or of a reused id in this one.
      const bool may_go_on = !span.overlaps_loss && !round_.has_missed &&
                             (span.is_measured() || span.outcome == SpanOutcome::without_end);
      unfinished_.push_back({span.name, may_go_on, std::move(beginnings_[span.slot])});
    }
  }

  /// The spans that have just been given up, or ended too recently, are so because of this event.
  void edge(const reader::Event& event, bool /*is_selected*/) {
    if (event.time <= round_.settled_until) {
      for (const Unfinished& span : unfinished_) {
        ++row_of(span.name).untimed;
      }
      unfinished_.clear();
    } else if (needs_partner(*event.type)) {
      leftovers_.events.push_back(hold(event));
      leftovers_.has_recent = true;
    }
  }

  Round::Leftovers finish() {
    for (const auto& [name, count] : counts_) {
      if (count > 0) {
        figures_.events_named(name) += count;
      }
    }
    for (const auto& [key, counter] : counters_) {
      if (counter.count > 0) {
        figures_.set(counter, pids_[key.second]);
      }
    }
    // One that is dropped here is counted when its end comes without it.
    for (Unfinished& span : unfinished_) {
      if (span.may_go_on) {
        leftovers_.events.push_back(std::move(span.beginning));
      }
    }
    return std::move(leftovers_);
  }

 private:
  struct Unfinished {
    std::uint32_t name = 0;
    bool may_go_on = false;
    HeldEvent beginning;
  };

  /// An end with a duration needs no beginning, and functions have no names without a state dump.
  bool needs_partner(const reader::EventClass& met) {
    return needs_partner_.get(met, [this](const reader::EventClass& type) {
      const SpanRole role = model_.span_roles.of(type);
      return role.is_named && role.kind != SpanKind::function &&
             (role.pairs_by_id || role.pairs_by_name);
    });
  }

  HeldEvent hold(const reader::Event& event) {
    HeldEvent held(event, scratch_);
    held.order = ++held_count_;
    return held;
  }

  Figures::SpanRow& row_of(std::uint32_t name) {
    rows_.resize(std::max<std::size_t>(rows_.size(), name + 1));
    if (rows_[name] == nullptr) {
      rows_[name] = &figures_.spans_named(model_.span_roles.names()[name]);
    }
    return *rows_[name];
  }

  Model& model_;
  const Round& round_;
  Figures& figures_;
  std::map<std::string_view, std::uint64_t> counts_;
  /// By name and process.
  std::map<std::pair<std::string_view, std::size_t>, Counter> counters_;
  std::map<std::size_t, std::int32_t> pids_;
  PerClass<bool> needs_partner_;
  /// By name, and by slot.
  std::vector<Figures::SpanRow*> rows_;
  std::vector<HeldEvent> beginnings_;
  std::vector<Unfinished> unfinished_;
  Round::Leftovers leftovers_;
  std::uint64_t held_count_ = 0;
  std::vector<std::uint64_t> scratch_;
};

}  // namespace

Round::Leftovers Round::run(Source& source, Figures& figures) const {
  Model model(source);
  RoundListener listener(model, *this, figures);
  model.read(listener);
  return listener.finish();
}

}  // namespace ringtail::analysis::metrics
