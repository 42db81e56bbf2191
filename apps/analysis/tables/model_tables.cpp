#include "apps/analysis/tables/model_tables.hpp"

#include <algorithm>

#include "apps/analysis/model/model.hpp"
#include "apps/analysis/model/sites.hpp"
#include "apps/analysis/source/time_range.hpp"
#include "apps/analysis/tables/event_days.hpp"
#include "apps/analysis/tables/field_texts.hpp"
#include "apps/analysis/tables/row_thread.hpp"
#include "protocol/ctf/causes.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {
namespace {

using Number = std::optional<std::uint64_t>;

Number number_if(bool is_known, auto value) {
  return is_known ? Number(static_cast<std::uint64_t>(value)) : std::nullopt;
}

/// `own`, after the columns that say whose row it is.
std::vector<Column> after_thread_columns(std::initializer_list<Column> own) {
  std::vector<Column> columns{{"host", kTextColumn},
                              {"vpid", kIntegerColumn},
                              {"vtid", kIntegerColumn},
                              {"procname", kTextColumn},
                              {"instance", kTextColumn}};
  columns.insert(columns.end(), own);
  return columns;
}

Row& put_thread(Row& row, std::string_view host, const ProcessKey& process, std::int64_t tid,
                std::string_view name) {
  row.text(host).integer(number_if(process.pid != kUnknownId, process.pid));
  row.integer(number_if(tid != kUnknownId, tid)).text(name);
  return row.cell([&](Cells& cells, std::size_t place) {
    if (process.instance != 0) {
      cells.put_text(place, instance_text(process.instance));
    }
  });
}

Row& put_thread(Row& row, const Thread& thread) {
  // Without an id, the model names a thread after its stream's file.
  return put_thread(row, thread.process->host,
                    {.pid = thread.process->pid, .instance = thread.process->key.instance},
                    thread.tid, thread.tid != kUnknownId ? thread.name : thread.process->name);
}

bool contains(const Portion::Ranges& ranges, const reader::Stream& stream, Time time) {
  return std::ranges::any_of(ranges[stream.index], [&](const reader::TimeRange& range) {
    return time >= range.begin && time <= range.end;
  });
}

/// A scan that gives `read` a model of its own.
std::function<Scan()> model_scan(SharedSource& shared,
                                 std::function<void(Model&, RowThread&)> read) {
  return [&shared, read = std::move(read)] {
    return RowThread::scan([&shared, read](RowThread& rows) {
      const std::unique_ptr<Source> source = shared.for_thread();
      Model model(*source);
      read(model, rows);
      std::ranges::for_each(source->damage, [&](const auto& damage) { shared.note(damage); });
    });
  };
}

class SpanRows final : public Listener {
 public:
  static constexpr bool kWantsEvents = false;

  static std::vector<Column> columns() {
    return after_thread_columns({{"name", kTextColumn},
                                 {"kind", kTextColumn},
                                 {"begin_ns", kIntegerColumn},
                                 {"end_ns", kIntegerColumn},
                                 {"duration_ns", kIntegerColumn},
                                 {"self_ns", kIntegerColumn},
                                 {"queued_ns", kIntegerColumn},
                                 {"outcome", kTextColumn},
                                 {"id", kUnsignedColumn},
                                 {"fields", kTextMapColumn}});
  }

  SpanRows(Model& model, RowThread& rows, Portion* portion)
      : model_(model),
        rows_(rows),
        portion_(portion),
        wants_fields_(rows.wants_column(columns().size() - 1)) {}

  void start(const Spans& spans) { spans_ = &spans; }
  bool keep_going() const { return rows_.is_wanted() && !SharedSource::is_interrupted; }

  void began(const Span& span, const reader::Event& event) override {
    if (span.slot >= beginnings_.size()) {
      beginnings_.resize(span.slot + 1);
    }
    take(beginnings_[span.slot], event, span.flow != 0, false);
  }

  void ended(const Span& span, const reader::Event* event, const Work* work) override {
    if (portion_ != nullptr && !is_in_portion(span, event)) {
      return;
    }
    Beginning& known = span.has_beginning() ? beginnings_[span.slot] : none_;
    if (!span.has_beginning()) {
      take(known, *event, span.is_request, true);
    } else if (event != nullptr && wants_fields_) {
      known.fields.add(*event, own_fields_[*event->type], true);
    }
    static constexpr std::array kOutcomes{"measured",    "without_end", "without_beginning",
                                          "during_loss", "reused_id",   "without_thread"};
    rows_.add([&](Batch& batch, std::size_t place) {
      Row row(batch, place);
      put_thread(row, *span.thread)
          .text(model_.span_roles.names()[span.name].text)
          .text(span_kind_name(span.kind))
          .integer(number_if(span.has_beginning() || span.is_measured(), span.begin))
          .integer(number_if(event != nullptr, span.end))
          .integer(number_if(span.is_measured(), span.duration()))
          .integer(span.self_time())
          .integer(work != nullptr ? Number(work->queued) : std::nullopt)
          .text(kOutcomes.at(static_cast<std::size_t>(span.outcome)))
          .integer(known.id)
          .cell([&](Cells& cells, std::size_t at) { known.fields.put_in(cells, at); });
    });
  }

 private:
  struct Beginning {
    Number id;
    FieldTexts fields;
  };

  void take(Beginning& known, const reader::Event& event, bool has_id, bool ends_span) {
    const reader::Field* id = has_id ? event.type->find_payload(kIdField) : nullptr;
    known.id = id != nullptr ? Number(event[*id].integer()) : std::nullopt;
    if (wants_fields_) {
      known.fields.clear();
      known.fields.add(event, own_fields_[*event.type], ends_span);
    }
  }

  bool is_in_portion(const Span& span, const reader::Event* end) const {
    const auto begins_in = [&](const Portion::Ranges& ranges) {
      return span.has_beginning() && contains(ranges, *span.stream, span.begin);
    };
    if (end == nullptr && spans_->is_finishing()) {
      return begins_in(portion_->open_spans);
    }
    const auto replace = [&](const reader::Stream* stream, Time time, bool is_beginning) {
      portion_->replaced_spans.insert({stream, time, is_beginning, span.thread->tid,
                                       model_.span_roles.names()[span.name].text});
    };
    const bool ends_here = end != nullptr
                               ? contains(portion_->events, *end->stream, end->time)
                               : span.end >= portion_->time.begin && span.end <= portion_->time.end;
    if (begins_in(portion_->events)) {
      if (end != nullptr && !ends_here) {
        replace(end->stream, end->time, false);
      }
      return true;
    }
    if (ends_here && (end == nullptr || begins_in(portion_->earlier_open_spans))) {
      replace(span.stream, span.begin, true);
    }
    return ends_here;
  }

  Model& model_;
  RowThread& rows_;
  Portion* portion_;
  const bool wants_fields_;
  const Spans* spans_ = nullptr;
  /// By slot.
  std::vector<Beginning> beginnings_;
  Beginning none_;
  PerClass<OwnFields> own_fields_;
};

class StateRows final : public Listener {
 public:
  static constexpr bool kWantsEvents = false;
  static constexpr bool kWantsStates = true;

  enum class Of : std::uint8_t { intervals, samples };

  static std::vector<Column> columns(Of of) {
    return of == Of::samples ? after_thread_columns({{"timestamp_ns", kIntegerColumn},
                                                     {"period_ns", kIntegerColumn},
                                                     {"function", kTextColumn},
                                                     {"call", kTextColumn},
                                                     {"span", kTextColumn},
                                                     {"stack", kTextListColumn}})
                             : after_thread_columns({{"state", kTextColumn},
                                                     {"begin_ns", kIntegerColumn},
                                                     {"end_ns", kIntegerColumn},
                                                     {"duration_ns", kIntegerColumn},
                                                     {"cpu_id", kIntegerColumn},
                                                     {"other_vtid", kIntegerColumn},
                                                     {"other_procname", kTextColumn},
                                                     {"function", kTextColumn},
                                                     {"call", kTextColumn},
                                                     {"span", kTextColumn},
                                                     {"stack", kTextListColumn}});
  }

  StateRows(Model& model, RowThread& rows, Portion* portion, Of of)
      : model_(model), rows_(rows), portion_(portion), of_(of) {
    if (portion != nullptr) {
      for (const OpenState& earlier : portion->earlier_states) {
        model.earlier_states.push_back(earlier.state);
        earlier_[{earlier.state.id, earlier.state.begin}] = &earlier;
      }
    }
  }

  /// The first pass only learns who each task turns out to be.
  void read() {
    model_.read(*this);
    tasks_.assign(model_.tasks.all().begin(), model_.tasks.all().end());
    std::ranges::transform(tasks_, std::back_inserter(is_shown_),
                           [](const Task& task) { return task.is_traced && !task.is_ringtails(); });
    model_.read(*this);
    if (portion_ != nullptr && of_ == Of::intervals) {
      note_open_states();
    }
  }

  static bool wants_system_calls() { return false; }
  bool keep_going() const { return rows_.is_wanted() && !SharedSource::is_interrupted; }

  void interval(const Task& task, const Interval& interval) override {
    if (of_ != Of::intervals || !is_shown(task)) {
      return;
    }
    const reader::TimeRange time = overlap({interval.begin, interval.end}, model_.source.range);
    if (portion_ == nullptr) {
      return add_interval(task, interval, time);
    }
    last_intervals_[task.index] = interval;
    for (const reader::TimeRange& range : portion_->states) {
      add_interval(task, interval, overlap(time, {range.begin, moved_by(range.end, 1)}));
    }
  }

  void sample(const Task& task, const Sample& sample) override {
    if (of_ == Of::samples && is_shown(task) && model_.source.overlaps(sample.time, sample.time) &&
        (portion_ == nullptr || contains(portion_->events, *sample.stream, sample.time))) {
      rows_.add([&](Batch& batch, std::size_t place) {
        Row row(batch, place);
        put_task(row, task).integer(sample.time).integer(sample.period);
        put_place(row, sample.stack, sample.call, sample.span);
      });
    }
  }

 private:
  void add_interval(const Task& task, const Interval& interval, const reader::TimeRange& time) {
    if (time.begin >= time.end) {
      return;
    }
    if (portion_ != nullptr) {
      widen_to(portion_->time_of_states, time);
    }
    const Task* other = interval.other != nullptr && interval.other->index < tasks_.size()
                            ? &tasks_[interval.other->index]
                            : nullptr;
    rows_.add([&](Batch& batch, std::size_t place) {
      Row row(batch, place);
      put_task(row, task)
          .text(state_name(interval.state))
          .integer(time.begin)
          .integer(time.end)
          .integer(elapsed(time.begin, time.end))
          .integer(number_if(interval.cpu != kNoCpu, interval.cpu))
          .integer(other != nullptr ? Number(other->tid()) : std::nullopt)
          .text(other != nullptr ? std::string_view(other->name) : "");
      put_place(row, interval.stack, interval.call, interval.span);
    });
  }

  bool is_shown(const Task& task) const {
    return task.index < is_shown_.size() && is_shown_[task.index];
  }

  /// Only the ids are set.
  OpenState ids_of(const Task& task) const {
    const Task& last = tasks_[task.index];
    if (const Thread* thread = task.thread != nullptr ? task.thread : last.thread) {
      return {{}, thread->process->pid, last.tid(), thread->process->key.instance};
    }
    const auto found = earlier_.find({task.id, task.first_seen});
    return found != earlier_.end()
               ? OpenState{{}, found->second->pid, found->second->tid, found->second->instance}
               : OpenState{.tid = last.tid()};
  }

  void note_open_states() {
    portion_->open_states.clear();
    for (const auto& [index, interval] : last_intervals_) {
      if (const Task& task = tasks_[index]; !task.has_ended) {
        portion_->open_states.emplace_back(ids_of(task)).state = {
            std::string(model_.tasks.hosts()[task.host]),
            task.id,
            task.name,
            interval.state,
            interval.begin,
            interval.cpu};
      }
    }
  }

  Row& put_task(Row& row, const Task& task) const {
    const OpenState ids = ids_of(task);
    return put_thread(row, model_.tasks.hosts()[task.host],
                      {.pid = ids.pid, .instance = ids.instance}, ids.tid, tasks_[task.index].name);
  }

  void put_place(Row& row, StackId stack, CallId call, const SpanMark& span) {
    row.cell([&](Cells& cells, std::size_t place) {
      if (stack != kNoStack && !frames_of(stack).empty()) {
        cells.put_text(place, OwnFunction::of(frames_of(stack)).name);
      }
    });
    row.text(model_.tasks.call_name(call));
    row.text(span ? std::string_view(model_.span_roles.names()[span.name].text) : "");
    row.cell([&](Cells& cells, std::size_t place) {
      if (stack != kNoStack) {
        std::size_t item = cells.put_list(place, frames_of(stack).size());
        for (const Frame& frame : frames_of(stack)) {
          cells.items().put_text(item++, frame.name);
        }
      }
    });
  }

  const std::vector<Frame>& frames_of(StackId stack) {
    constexpr std::size_t kMostRemembered = 10'000;
    if (!frames_.contains(stack)) {
      if (frames_.size() == kMostRemembered) {
        frames_.clear();
      }
      frames_[stack] = model_.stacks.frames(stack);
    }
    return frames_[stack];
  }

  Model& model_;
  RowThread& rows_;
  Portion* portion_;
  const Of of_;
  /// By a task's id and the time at which it is first seen.
  std::map<std::pair<std::int64_t, Time>, const OpenState*> earlier_;
  /// By a task's index, and only for a portion.
  std::map<std::size_t, Interval> last_intervals_;
  /// As they were at the end of the first pass.
  std::vector<Task> tasks_;
  std::vector<bool> is_shown_;
  std::unordered_map<StackId, std::vector<Frame>> frames_;
};

Table state_table(SharedSource& shared, std::shared_ptr<Portion> portion, std::string name,
                  StateRows::Of of) {
  const std::string_view needed = of == StateRows::Of::samples ? kSampleEvent : kSwitchEvent;
  const auto read = [needed, of, portion = std::move(portion)](Model& model, RowThread& rows) {
    if (std::ranges::any_of(model.source.traces->event_classes(),
                            [&](const auto* type) { return type->name == needed; })) {
      StateRows(model, rows, portion.get(), of).read();
    }
  };
  return {std::move(name), StateRows::columns(of), model_scan(shared, read),
          shared.source.traces->bytes() / 128 + 1};
}

void write_threads(SharedSource& shared, const Slices& parts, RowThread& rows) {
  Threads threads(*shared.source.traces);
  std::vector<EventTally> tallies;
  for_each_event(shared, parts, [&](const reader::Event& event) {
    const std::size_t index = threads.of(event).index;
    if (index >= tallies.size()) [[unlikely]] {
      tallies.resize(index + 1);
    }
    tallies[index].add({{event.time, event.time}, 1});
  });
  // Events that name no thread make one row for their process, and not one for each stream.
  std::map<const Process*, std::size_t> without_tid;
  for (const Thread& thread : threads.all()) {
    if (thread.tid == kUnknownId && !without_tid.emplace(thread.process, thread.index).second) {
      tallies[without_tid[thread.process]].add(std::exchange(tallies[thread.index], {}));
    }
  }
  for (const Thread& thread : threads.all()) {
    if (const EventTally& tally = tallies[thread.index]; tally.count > 0) {
      rows.add([&](Batch& batch, std::size_t place) {
        Row row(batch, place);
        put_thread(row, thread).text(thread.process->name);
        row.integer(tally.time.begin).integer(tally.time.end).integer(tally.count);
      });
    }
  }
}

std::vector<Column> thread_columns() {
  return after_thread_columns({{"process", kTextColumn},
                               {"first_ns", kIntegerColumn},
                               {"last_ns", kIntegerColumn},
                               {"events", kIntegerColumn}});
}

std::vector<Column> gap_columns() {
  return {{"host", kTextColumn},      {"begin_ns", kIntegerColumn}, {"end_ns", kIntegerColumn},
          {"events", kIntegerColumn}, {"packets", kIntegerColumn},  {"reason", kTextColumn},
          {"path", kTextColumn}};
}

}  // namespace

std::vector<Table> model_table_headings() {
  return {{"spans", SpanRows::columns()},
          {"threads", thread_columns()},
          {"thread_states", StateRows::columns(StateRows::Of::intervals)},
          {"samples", StateRows::columns(StateRows::Of::samples)},
          {"gaps", gap_columns()}};
}

Table spans_table(SharedSource& shared, std::shared_ptr<Portion> portion) {
  const auto read = [portion = std::move(portion)](Model& model, RowThread& rows) {
    if (model.span_roles.has_named_span()) {
      SpanRows listener(model, rows, portion.get());
      model.read(listener);
    }
  };
  return {"spans", SpanRows::columns(), model_scan(shared, read),
          shared.source.traces->bytes() / 64 + 1};
}

Table thread_states_table(SharedSource& shared, std::shared_ptr<Portion> portion) {
  return state_table(shared, std::move(portion), "thread_states", StateRows::Of::intervals);
}

Table samples_table(SharedSource& shared, std::shared_ptr<Portion> portion) {
  return state_table(shared, std::move(portion), "samples", StateRows::Of::samples);
}

Table threads_table(SharedSource& shared, std::shared_ptr<const Slices> parts) {
  const auto write = [&shared, parts = std::move(parts)](RowThread& rows) {
    write_threads(shared, *parts, rows);
  };
  return {"threads", thread_columns(), [write] { return RowThread::scan(write); }};
}

std::vector<GapRow> gap_rows(const SharedSource& shared) {
  std::vector<GapRow> rows;
  for (const reader::Gap& gap : shared.gaps()) {
    rows.push_back({gap.stream,
                    gap.file->path,
                    {gap.begin, gap.end},
                    gap.may_be_earlier ? GapRow::kLostEarlier : GapRow::kLost,
                    &gap});
  }
  // When such events went missing is not known, so the row covers the files beside its own.
  const auto add_uncounted = [&](const std::string& path, std::string_view directory,
                                 const std::string& reason) {
    GapRow row{.path = path, .time = kNoTime, .reason = reason};
    for (const reader::Stream& stream : shared.source.traces->streams()) {
      if (std::ranges::any_of(stream.files,
                              [&](const auto& file) { return file.path.starts_with(directory); })) {
        widen_to(row.time, shared.extent(stream));
        row.stream = &stream;
      }
    }
    rows.push_back(std::move(row));
  };
  for (const reader::Shortcoming& found : shared.source.traces->shortcomings()) {
    if (!found.is_being_written) {
      add_uncounted(found.path, found.path, GapRow::kIncomplete + found.reason);
    }
  }
  for (const reader::Damage& found : shared.source.damage) {
    add_uncounted(found.path, std::string_view(found.path).substr(0, found.path.rfind('/') + 1),
                  "damaged: " + found.reason);
  }
  return rows;
}

Table gaps_table(SharedSource& shared, std::function<std::vector<GapRow>()> rows) {
  const auto write = [&shared, find = std::move(rows)](RowThread& out) {
    for (const GapRow& gap : find()) {
      out.add([&](Batch& batch, std::size_t place) {
        const bool has_stream = gap.stream != nullptr;
        Row(batch, place)
            .text(has_stream ? std::string_view(shared.host(*gap.stream)) : "")
            .integer(number_if(has_stream, gap.time.begin))
            .integer(number_if(has_stream, gap.time.end))
            .integer(gap.counted != nullptr ? Number(gap.counted->events) : std::nullopt)
            .integer(gap.counted != nullptr ? Number(gap.counted->packets) : std::nullopt)
            .text(gap.reason)
            .text(gap.path);
      });
    }
  };
  return {"gaps", gap_columns(), [write] { return RowThread::scan(write); }};
}

}  // namespace ringtail::analysis
