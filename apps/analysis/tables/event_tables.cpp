#include "apps/analysis/tables/event_tables.hpp"

#include <algorithm>
#include <charconv>

#include "apps/analysis/export/write_selected.hpp"
#include "apps/analysis/model/threads.hpp"
#include "apps/analysis/tables/field_texts.hpp"
#include "apps/analysis/tables/row_thread.hpp"
#include "apps/analysis/text/escape.hpp"
#include "apps/analysis/text/value_text.hpp"

namespace ringtail::analysis {
namespace {

/// The places of `common_event_columns`, and of the two that may follow them.
enum : std::size_t { kTime, kHost, kCpu, kPid, kTid, kProcname, kInstance, kEvent, kFields };

/// Where the events of one class have each column.
struct ClassColumns {
  struct Place {
    std::size_t column = 0;
    const reader::Field* field = nullptr;
    /// The column has an enumeration's labels, and not its value.
    bool is_label = false;
  };

  const reader::EventClass* type = nullptr;
  std::string name;
  std::vector<Place> places;
};

/// What the scans of one table share.
class EventLayout {
 public:
  EventLayout(const EventClasses& all, EventColumns wanted) : shape(wanted) {
    if (shape != EventColumns::typed) {
      columns.push_back({"event", kTextColumn});
    }
    if (shape == EventColumns::untyped_with_name) {
      columns.push_back({"fields", kTextMapColumn});
    }
    for (const reader::EventClass* type : all) {
      classes.push_back({type, with_invalid_bytes_replaced(type->name), common_places(*type)});
      stream_classes_.insert(type->stream);
    }
    if (shape != EventColumns::untyped_with_name) {
      add_columns(true);
      add_columns(false);
    }
  }

  bool may_be_in(const reader::Stream& stream) const {
    const auto& declared = stream.trace->metadata->streams;
    const auto found = declared.find(stream.ids.first);
    return found == declared.end() || stream_classes_.contains(&found->second);
  }

  const EventColumns shape;
  std::vector<Column> columns = common_event_columns();
  std::vector<ClassColumns> classes;

 private:
  static std::vector<ClassColumns::Place> common_places(const reader::EventClass& type) {
    const IdentityFields identity(type);
    const reader::Field* cpu = type.find_context("cpu_id");
    std::vector<ClassColumns::Place> places{
        {kCpu, cpu != nullptr && cpu->type->kind == reader::Kind::integer ? cpu : nullptr},
        {kPid, identity.pid},
        {kTid, identity.tid},
        {kProcname, identity.name}};
    std::erase_if(places, [](const auto& place) { return place.field == nullptr; });
    return places;
  }

  void add_columns(bool of_payload) {
    for (ClassColumns& each : classes) {
      for (const reader::Field& field : each.type->fields) {
        const bool is_common = std::ranges::any_of(each.places, [&](const auto& place) {
          return place.field == &field && columns[place.column].name == field.name();
        });
        if ((field.scope == reader::Scope::payload) != of_payload || is_common ||
            !has_column(*each.type, field)) {
          continue;
        }
        const std::string name = (of_payload ? "" : "context_") + std::string(field.name());
        const std::size_t column =
            column_for({name, of_payload, false}, ColumnType::of(*field.type));
        columns[column].field = is_own_field(field) ? printable_text(name) : "";
        each.places.push_back({column, &field});
        if (field.type->labels) {
          each.places.push_back(
              {column_for({name + "_label", of_payload, true}, kTextColumn), &field, true});
        }
      }
    }
  }

  /// The name that it wants, and whether it is of the payload and of labels.
  using ColumnKey = std::tuple<std::string, bool, bool>;

  std::size_t column_for(const ColumnKey& key, ColumnType type) {
    const auto [entry, is_new] = by_key_.try_emplace(key, columns.size());
    if (is_new) {
      const auto& [name, of_payload, is_label] = key;
      const std::string kind =
          std::string(is_label ? "labels of " : "") + (of_payload ? "field " : "context ");
      columns.push_back({.name = names_.take(name, of_payload ? "field_" : "context_"),
                         .type = type,
                         .origin = kind + printable_text(name)});
    }
    columns[entry->second].type.merge(type);
    return entry->second;
  }

  std::set<const reader::StreamClass*> stream_classes_;
  std::map<ColumnKey, std::size_t> by_key_;
  /// A lake adds `date`.
  UniqueNames names_{"timestamp_ns", "host",     "cpu_id", "vpid", "vtid",
                     "procname",     "instance", "event",  "date"};
};

/// Writes events as rows. Each batch that it is given must want the same columns.
class EventRowWriter {
 public:
  EventRowWriter(SharedSource& shared, const EventLayout& layout, const Batch& batch)
      : shared_(shared),
        by_class_(shared.source.traces->event_classes().size()),
        has_names_(layout.shape != EventColumns::typed && batch[kEvent]),
        has_fields_(layout.shape == EventColumns::untyped_with_name && batch[kFields]) {
    for (const ClassColumns& each : layout.classes) {
      Wanted& wanted = *(by_class_[each.type->index] = std::make_unique<Wanted>(Wanted{&each}));
      std::ranges::copy_if(each.places, std::back_inserter(wanted.places),
                           [&](const auto& place) { return bool(batch[place.column]); });
    }
    if (batch[kInstance] &&
        std::ranges::any_of(shared.source.traces->traces(), [](const reader::Trace& trace) {
          return !trace.metadata->processes.empty();
        })) {
      threads_.emplace(*shared.source.traces);
    }
  }

  bool has_row_for(const reader::Event& event) const {
    return by_class_[event.type->index] != nullptr;
  }

  [[gnu::always_inline]] void write(const reader::Event& event, Batch& batch, std::size_t row) {
    if (event.stream != stream_) [[unlikely]] {
      enter(*event.stream, batch);
    }
    if (Cells& times = batch[kTime]) {
      times.put_integer(row, static_cast<std::uint64_t>(event.time));
    }
    const Wanted& wanted = *by_class_[event.type->index];
    if (has_more_) {
      write_more(event, *wanted.all, batch, row);
    }
    for (const ClassColumns::Place& place : wanted.places) {
      if (place.is_label) [[unlikely]] {
        write_labels(event[*place.field], batch[place.column], row);
      } else {
        batch[place.column].put(row, event[*place.field]);
      }
    }
  }

 private:
  struct Wanted {
    const ClassColumns* all = nullptr;
    std::vector<ClassColumns::Place> places;
  };

  void enter(const reader::Stream& stream, const Batch& batch) {
    stream_ = &stream;
    host_ = batch[kHost] ? std::string_view(shared_.host(stream)) : "";
    // A trace of one process names it once, and a context takes the place of that.
    const reader::Metadata& metadata = *stream.trace->metadata;
    const std::string_view pid = batch[kPid] ? metadata.env("vpid") : "";
    pid_ = kUnknownId;
    std::from_chars(pid.data(), pid.data() + pid.size(), pid_);
    procname_ = batch[kProcname] ? metadata.env("procname") : "";
    has_more_ = !host_.empty() || pid_ != kUnknownId || !procname_.empty() || has_names_ ||
                has_fields_ || threads_;
  }

  void write_more(const reader::Event& event, const ClassColumns& type, Batch& batch,
                  std::size_t row) {
    if (!host_.empty()) {
      batch[kHost].put_lasting_text(row, host_);
    }
    if (pid_ != kUnknownId) {
      batch[kPid].put_integer(row, static_cast<std::uint64_t>(pid_));
    }
    if (!procname_.empty()) {
      batch[kProcname].put_text(row, procname_);
    }
    if (const std::uint64_t instance = threads_ ? threads_->of(event).process->key.instance : 0) {
      batch[kInstance].put_text(row, instance_text(instance));
    }
    if (has_names_) {
      batch[kEvent].put_lasting_text(row, type.name);
    }
    if (has_fields_) {
      texts_.clear();
      texts_.add(event, own_fields_[*event.type]);
      texts_.put_in(batch[kFields], row);
    }
  }

  void write_labels(const reader::Value& value, Cells& cells, std::size_t row) {
    labels_.clear();
    append_labels(labels_, value);
    if (labels_.size() > 0) {
      cells.put_text(row, labels_.view());
    }
  }

  SharedSource& shared_;
  std::vector<std::unique_ptr<Wanted>> by_class_;
  const bool has_names_;
  const bool has_fields_;
  std::optional<Threads> threads_;
  PerClass<OwnFields> own_fields_;
  FieldTexts texts_;
  TextBuffer labels_;

  // Of the stream of the last event. What is not wanted is empty.
  const reader::Stream* stream_ = nullptr;
  std::string_view host_;
  std::string_view procname_;
  std::int64_t pid_ = kUnknownId;
  bool has_more_ = false;
};

/// The parts of one scan, which its threads take in turn.
struct PartQueue {
  Slices parts;
  std::atomic<std::size_t> next = 0;
};

class EventReader final : public RowReader {
 public:
  EventReader(SharedSource& shared, const EventLayout& layout, std::shared_ptr<PartQueue> queue)
      : shared_(shared), layout_(layout), queue_(std::move(queue)), events_(shared) {}

  std::size_t fill(Batch& batch) override {
    constexpr std::uint64_t kMostBits = std::uint64_t{8} << 24;
    EventRowWriter& writer = writer_ ? *writer_ : writer_.emplace(shared_, layout_, batch);
    const std::size_t capacity = duckdb_vector_size();
    std::size_t count = 0;
    for (std::uint64_t bits = 0; count < capacity && bits < kMostBits;) {
      if (const reader::Event* event =
              events_.next([&](const reader::Event& met) { return writer.has_row_for(met); })) {
        writer.write(*event, batch, count++);
        bits += event->size_in_bits;
      } else if (const std::size_t part = queue_->next++;
                 part < queue_->parts.size() && !SharedSource::is_interrupted) {
        events_.open(queue_->parts[part]);
      } else {
        break;
      }
    }
    return count;
  }

 private:
  SharedSource& shared_;
  const EventLayout& layout_;
  std::shared_ptr<PartQueue> queue_;
  SliceReader events_;
  std::optional<EventRowWriter> writer_;
};

/// A filter on `duration_ns` also passes the ends of spans, which only one pass in order can pair.
void write_by_duration(SharedSource& shared, const EventLayout& layout, RowThread& rows) {
  const std::unique_ptr<Source> source = shared.for_thread();
  BufferedWriter unused = BufferedWriter::open({}, source->progress).value();
  const std::set<const reader::EventClass*> classes = [&] {
    std::set<const reader::EventClass*> all;
    std::ranges::transform(layout.classes, std::inserter(all, all.end()), &ClassColumns::type);
    return all;
  }();
  std::optional<EventRowWriter> writer;
  write_selected_by_duration(*source, unused, {}, [&](const reader::Event& event) {
    if (classes.contains(event.type)) {
      rows.add([&](Batch& batch, std::size_t row) {
        (writer ? *writer : writer.emplace(shared, layout, batch)).write(event, batch, row);
      });
    }
  });
  std::ranges::for_each(source->damage, [&](const auto& damage) { shared.note(damage); });
}

}  // namespace

std::vector<Column> common_event_columns() {
  return {{"timestamp_ns", kIntegerColumn}, {"host", kTextColumn},    {"cpu_id", kIntegerColumn},
          {"vpid", kIntegerColumn},         {"vtid", kIntegerColumn}, {"procname", kTextColumn},
          {"instance", kTextColumn}};
}

std::map<std::string, EventClasses> classes_by_name(const reader::TraceSet& traces) {
  std::map<std::string, EventClasses> classes;
  for (const reader::EventClass* type : traces.event_classes()) {
    classes[type->name].push_back(type);
  }
  return classes;
}

Table event_table(SharedSource& shared, std::string name, const EventClasses& classes,
                  std::shared_ptr<const Slices> parts, EventColumns columns) {
  const auto layout = std::make_shared<const EventLayout>(classes, columns);
  const auto scan = [&shared, layout, parts = std::move(parts)]() -> Scan {
    if (shared.source.selection.needs_durations()) {
      return RowThread::scan(
          [&shared, layout](RowThread& rows) { write_by_duration(shared, *layout, rows); });
    }
    const auto queue = std::make_shared<PartQueue>();
    std::ranges::copy_if(*parts, std::back_inserter(queue->parts),
                         [&](const Slice& part) { return layout->may_be_in(*part.stream); });
    return {std::max<std::size_t>(queue->parts.size(), 1), [&shared, layout, queue] {
              return std::make_unique<EventReader>(shared, *layout, queue);
            }};
  };
  constexpr std::uint64_t kUsualEventBytes = 32;
  return {std::move(name), layout->columns, scan,
          shared.source.traces->bytes() / kUsualEventBytes + 1};
}

}  // namespace ringtail::analysis
