#include "apps/analysis/stats/stats.hpp"
#include "apps/analysis/text/json_writer.hpp"

namespace ringtail::analysis {
namespace {

class StatsJson {
 public:
  StatsJson(TextBuffer& out, Model& model, const Statistics& statistics,
            const StatsOptions& options)
      : json_(out), model_(model), statistics_(statistics), options_(options) {}

  void write(const Source& source) {
    json_.open('{');
    write_tally(statistics_.total);
    json_.member("begin_ns", statistics_.extent.begin).member("end_ns", statistics_.extent.end);
    write_loss_and_damage(source);
    write_clocks(source);
    write_rows("events", statistics_.by_event, [&](const auto& row) {
      json_.member("name", row.subject);
      write_tally(row.tally);
    });
    write_rows("processes", statistics_.by_process, [&](const auto& row) {
      write_identity(*row.subject);
      write_tally(row.tally);
    });
    write_rows("threads", statistics_.by_thread, [&](const auto& row) {
      write_identity(*row.subject);
      write_tally(row.tally);
    });
    write_spans("spans", SpanKind::span);
    write_spans("functions", SpanKind::function);
    write_spans("system_calls", SpanKind::system_call);
    write_rows("counters", statistics_.counters, [&](const Counter& row) { write_counter(row); });
    write_rows("heaps", statistics_.heaps,
               [&](const auto& row) { write_heap(*row.first, *row.second); });
    write_rows("mutexes", statistics_.mutexes, [&](const MutexSummary& row) { write_mutex(row); });
    json_.key("histograms").open('[');
    for (const auto& [field, histogram] : statistics_.histograms) {
      write_histogram(field, histogram);
    }
    json_.close(']').key("warnings").open('[');
    for (const std::string& warning : source.warnings) {
      json_.value(warning);
    }
    json_.close(']').close('}');
  }

 private:
  template <class Rows, class Write>
  void write_rows(std::string_view key, const Rows& rows, Write write_members) {
    json_.key(key).open('[');
    for (std::size_t index = 0; index < options_.shown(rows.size()); ++index) {
      json_.open('{');
      write_members(rows[index]);
      json_.close('}');
    }
    json_.close(']');
  }

  void write_loss_and_damage(const Source& source) {
    json_.key("lost").open('{').member("events", source.loss.events);
    json_.member("packets", source.loss.packets)
        .member("earlier_events", source.loss.earlier_events);
    const std::vector<std::string> reasons = source.why_incomplete();
    json_.close('}').member("complete", reasons.empty()).key("incomplete_because").open('[');
    for (const std::string& reason : reasons) {
      json_.value(reason);
    }
    json_.close(']').key("damage").open('[');
    for (const reader::Damage& damage : source.damage) {
      json_.open('{').member("file", damage.path).member("offset", damage.offset);
      json_.member("reason", damage.reason).close('}');
    }
    json_.close(']');
  }

  void write_clocks(const Source& source) {
    json_.key("clocks").open('[');
    for (const HostClock& clock : source.clocks) {
      json_.open('{').member("host", clock.host).member("offset_ns", clock.offset).key("error_ns");
      (clock.error ? json_.value(*clock.error) : json_.value(nullptr)).close('}');
    }
    json_.close(']');
  }

  void write_tally(const Tally& tally) {
    json_.member("count", tally.events).member("per_second", statistics_.rate(tally));
    json_.member("bytes", tally.bytes());
  }

  void write_id(std::string_view key, std::int64_t id) {
    if (id == kUnknownId) {
      json_.member(key, nullptr);
    } else {
      json_.member(key, id);
    }
  }

  void write_ids(const Process& process) {
    write_id("pid", process.pid);
    if (process.key.instance != 0) {
      json_.member("instance", instance_text(process.key.instance));
    }
  }

  void write_identity(const Process& process) {
    json_.member("host", process.host).member("name", process.name);
    write_ids(process);
  }

  void write_identity(const Thread& thread) {
    json_.member("host", thread.process->host).member("name", thread.name);
    write_ids(*thread.process);
    write_id("tid", thread.tid);
  }

  void write_spans(std::string_view key, SpanKind kind) {
    std::vector<const SpanStatistics*> rows;
    for (const SpanStatistics& row : statistics_.by_span) {
      if (row.name.kind == kind) {
        rows.push_back(&row);
      }
    }
    write_rows(key, rows, [&](const SpanStatistics* row) { write_span(*row); });
  }

  void write_durations(const Durations& times) {
    json_.member("count", times.count());
    json_.member("total_ns", times.total()).member("min_ns", times.least());
    json_.member("p50_ns", times.percentile(50)).member("p99_ns", times.percentile(99));
    json_.member("max_ns", times.most()).member("percentiles_are_exact", times.is_exact());
  }

  void write_span(const SpanStatistics& row) {
    json_.member("name", row.name.text);
    write_durations(row.durations);
    if (row.has_self_time()) {
      json_.member("self_ns", row.self_time).member("self_count", row.self_count);
    } else {
      json_.member("self_ns", nullptr).member("self_count", 0);
    }
    for (const SpanStatistics::LeftOut& left_out : row.left_out()) {
      json_.member(left_out.key, left_out.count);
    }
    json_.member("without_fields", row.without_fields);
    if (row.piece_count > 0) {
      json_.member("piece_count", row.piece_count).key("worked").open('{');
      write_durations(row.worked);
      json_.close('}').key("queued").open('{');
      write_durations(row.queued);
      json_.close('}');
    }
    json_.key("slowest").open('[');
    for (const SpanStatistics::Slow& slow : row.slowest) {
      write_slow_span(slow);
    }
    json_.close(']');
    if (options_.wanted.group_field) {
      json_.key("by").open('[');
      for (std::size_t index = 0; index < row.groups.size(); ++index) {
        if (options_.shows(row.groups, index)) {
          write_group(row.groups[index]);
        }
      }
      json_.close(']');
    }
  }

  void write_place(Time begin, Time end, const Thread& thread) {
    json_.member("duration_ns", elapsed(begin, end)).member("begin_ns", begin);
    json_.key("thread").open('{');
    write_identity(thread);
    json_.close('}');
  }

  void write_slow_span(const SpanStatistics::Slow& slow) {
    const Span& span = slow.span;
    json_.open('{');
    write_place(span.begin, span.end, *span.thread);
    json_.member("fields", model_.opening_fields(span)).member("during_loss", span.overlaps_loss);
    if (slow.piece_count > 0) {
      json_.member("queued_ns", slow.queued).member("piece_count", slow.piece_count);
      json_.key("pieces").open('[');
      for (const Piece& piece : slow.pieces) {
        json_.open('{');
        write_place(piece.begin, piece.end, *piece.thread);
        json_.close('}');
      }
      json_.close(']');
    }
    json_.close('}');
  }

  void write_group(const Group& group) {
    json_.open('{').key("value");
    if (!group.has_value()) {
      json_.value(nullptr).member("rest", group.kind == Group::Kind::merged ? "merged" : "missing");
    } else if (group.kind == Group::Kind::text) {
      json_.value(group.value);
    } else {
      json_.separate() << group.value;
    }
    write_durations(group.durations);
    json_.close('}');
  }

  void write_counter(const Counter& counter) {
    json_.member("name", counter.name).key("process").open('{');
    write_identity(*counter.process);
    json_.close('}').member("count", counter.count).member("not_finite", counter.not_finite);
    if (counter.count > 0) {
      json_.key("min").separate() << counter.text(counter.least);
      json_.key("max").separate() << counter.text(counter.most);
      json_.key("last").separate() << counter.text(counter.last);
      json_.member("mean", counter.mean());
    }
  }

  void write_heap(const Process& process, const Heap& heap) {
    write_identity(process);
    json_.member("allocations", heap.allocations).member("allocated_bytes", heap.allocated_bytes);
    json_.member("frees", heap.frees).member("unknown_frees", heap.unknown_frees);
    json_.member("peak_bytes", heap.peak_bytes).member("peak_ns", heap.peak_time);
    json_.member("unfreed_bytes", heap.live_bytes).member("unfreed_blocks", heap.live_blocks());
    write_rows("unfreed", heap.unfreed(process, model_.symbols, model_.stacks),
               [&](const Blocks& group) {
                 write_origin(group.origin);
                 json_.member("bytes", group.bytes);
                 json_.member("blocks", group.blocks).member("oldest_ns", group.first_time);
                 json_.member("oldest_address", group.first_address);
               });
    write_rows("at_peak", heap.at_peak(process, model_.symbols, model_.stacks),
               [&](const Blocks& group) {
                 write_origin(group.origin);
                 json_.member("bytes", group.bytes).member("blocks", group.blocks);
               });
  }

  void write_origin(const Origin& origin) {
    json_.member("origin", origin.text).key("stack").open('[');
    for (const Frame& frame : origin.frames) {
      json_.value(frame.name);
    }
    json_.close(']');
  }

  void write_lock_figures(const LockFigures& figures) {
    json_.member("waits", figures.waits.count).member("wait_ns", figures.waits.total);
    json_.member("max_wait_ns", figures.waits.most).member("holds", figures.holds.count);
    json_.member("hold_ns", figures.holds.total).member("max_hold_ns", figures.holds.most);
    json_.member("failures", figures.failures);
  }

  void write_mutex(const MutexSummary& mutex) {
    json_.member("name", mutex.name).member("address", mutex.address).key("process").open('{');
    write_identity(*mutex.process);
    json_.close('}').member("during_loss", mutex.during_loss);
    json_.member("knows_condition_waits", knows_condition_waits_);
    write_lock_figures(mutex.figures);
    write_rows("holders", mutex.holders, [&](const MutexSummary::Holder& holder) {
      write_origin(holder.origin);
      write_lock_figures(holder.figures);
      json_.member("caused_wait_ns", holder.figures.caused_wait);
    });
    if (const auto& hold = mutex.last_hold) {
      json_.key("held_at_end").open('{').member("since_ns", hold->since).key("thread").open('{');
      write_identity(*hold->thread);
      json_.close('}');
      write_origin(hold->origin);
      write_rows("waiters", hold->waiters, [&](const Thread* waiter) { write_identity(*waiter); });
      json_.close('}');
    }
  }

  void write_histogram(const std::string& field, const Histogram& histogram) {
    const auto write_number = [&](std::string_view key, Histogram::Number value) {
      json_.key(key).separate() << histogram.text(value);
    };
    json_.open('{').member("field", field).member("count", histogram.count);
    json_.member("not_finite", histogram.not_finite);
    if (histogram.count > 0) {
      write_number("min", histogram.least);
      write_number("max", histogram.most);
      json_.member("mean", static_cast<double>(histogram.sum /
                                               static_cast<Histogram::Number>(histogram.count)));
    }
    json_.key("buckets").open('[');
    for (const Histogram::Bucket& bucket : histogram.buckets()) {
      json_.open('{');
      write_number("from", bucket.from);
      write_number("below", bucket.to);
      json_.member("count", bucket.count).close('}');
    }
    json_.close(']').close('}');
  }

  JsonWriter json_;
  Model& model_;
  const Statistics& statistics_;
  const StatsOptions& options_;
  bool knows_condition_waits_ = model_.locks.knows_condition_waits();
};

}  // namespace

void append_stats_json(TextBuffer& out, Model& model, const Statistics& statistics,
                       const StatsOptions& options) {
  StatsJson(out, model, statistics, options).write(model.source);
  out << '\n';
}

}  // namespace ringtail::analysis
