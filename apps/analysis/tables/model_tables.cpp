#include "apps/analysis/tables/model_tables.hpp"

#include <algorithm>

#include "apps/analysis/model/model.hpp"
#include "apps/analysis/source/time_range.hpp"
#include "apps/analysis/tables/event_days.hpp"
#include "apps/analysis/tables/field_texts.hpp"
#include "apps/analysis/tables/model_rows.hpp"
#include "apps/analysis/tables/row_thread.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {
namespace {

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
          {"thread_states", thread_state_columns()},
          {"samples", sample_columns()},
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
