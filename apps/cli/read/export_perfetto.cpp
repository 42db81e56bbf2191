// Perfetto's own format: a sequence of TracePacket messages with track events.

#include <algorithm>
#include <map>
#include <set>

#include "apps/cli/read/event_json.hpp"
#include "apps/cli/read/export.hpp"
#include "apps/cli/read/protobuf_writer.hpp"
#include "apps/cli/read/spans.hpp"
#include "apps/cli/read/value_text.hpp"

namespace ringtail::reading {
namespace {

// Field numbers, by message.
namespace pb_trace {
constexpr unsigned kPacket = 1;
}
namespace pb_packet {
constexpr unsigned kTimestamp = 8, kSequence = 10, kEvent = 11, kInterned = 12, kFlags = 13,
                   kTrack = 60;
constexpr unsigned kStateCleared = 1, kNeedsState = 2;
}  // namespace pb_packet
namespace pb_interned {
constexpr unsigned kEventNames = 2, kAnnotationNames = 3, kId = 1, kName = 2;
}
namespace pb_track {
constexpr unsigned kUuid = 1, kName = 2, kProcess = 3, kThread = 4, kParent = 5;
constexpr unsigned kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6, kProcessLabel = 8;
}  // namespace pb_track
namespace pb_event {
constexpr unsigned kAnnotation = 4, kType = 9, kNameId = 10, kTrack = 11;
constexpr unsigned kBegin = 1, kEnd = 2, kInstant = 3;
}  // namespace pb_event
namespace pb_annotation {
constexpr unsigned kNameId = 1, kBool = 2, kUnsigned = 3, kSigned = 4, kReal = 5, kString = 6,
                   kPointer = 7, kName = 10;
}

constexpr std::uint64_t kLossTrack = 1;
/// Above any id that Linux gives out.
constexpr std::int64_t kFirstInventedId = 5'000'000;

class PerfettoWriter {
 public:
  PerfettoWriter(Source& source, Output& output)
      : source_(source),
        output_(output),
        pb_(output.text),
        threads_(*source.traces),
        spans_(source) {}

  std::uint64_t write() {
    source_.expect_passes(2);
    name_threads();
    packet(pb_packet::kStateCleared, [] {});
    reader::TraceReader events(
        *source_.traces, source_.range,
        source_.observer([this](const reader::Gap& gap) { write_gap(gap); }));
    const auto is_needed = [this](const reader::Event& event) {
      return info_of(*event.type).span.edge != SpanRole::Edge::none ||
             source_.selection.admits(event);
    };
    reader::Time last_time = 0;
    while (const reader::Event* event = output_.keep_going() ? events.next(is_needed) : nullptr) {
      const ClassInfo& info = info_of(*event->type);
      Thread& thread = threads_.of(*event, info.identity);
      last_time = event->time;
      if (info.span.edge == SpanRole::Edge::none) {
        write_instant(thread, *event);
      } else {
        spans_.take(*event, info.span, thread, *this);
      }
    }
    spans_.finish(last_time, *this);
    for (const std::string& reason : source_.doubts()) {
      write_on_loss_track(last_time, "incomplete", [&] {
        pb_.message(pb_event::kAnnotation, [&] {
          pb_.string(pb_annotation::kName, "because");
          pb_.string(pb_annotation::kString, reason);
        });
      });
    }
    return count_;
  }

  void began(const Thread& thread, const OpenSpan& span, const reader::Event& event) {
    span_name_ids_.resize(spans_.names().size());
    std::uint64_t& name = span_name_ids_[span.name];
    name = name != 0 ? name : intern(pb_interned::kEventNames, spans_.names()[span.name].text);
    write_event(pb_event::kBegin, thread, name, event);
  }

  void ended(const Thread& thread, const OpenSpan& /*span*/, reader::Time time,
             const reader::Event* event) {
    if (event != nullptr) {
      return write_event(pb_event::kEnd, thread, 0, *event);
    }
    track_event(time, pb_event::kEnd, track_of(thread), 0,
                [&] { annotate("unfinished", pb_annotation::kBool, 1); });
  }

  void unmatched(const Thread& thread, std::uint32_t /*name*/, const reader::Event& event) {
    write_instant(thread, event);
  }

 private:
  struct Argument {
    const reader::Field* field = nullptr;
    std::uint64_t name = 0;
    std::uint64_t label_name = 0;
  };
  struct ClassInfo {
    IdentityFields identity;
    SpanRole span;
    /// 0 until an event of the class is written.
    std::uint64_t name = 0;
    std::vector<Argument> arguments;
  };

  /// A track is declared once, before its events, so a thread's last name has to be known early.
  void name_threads() {
    reader::TraceReader events(*source_.traces, source_.range, {.progress = [this](auto bytes) {
      source_.progress.advance(bytes);
    }});
    events.next([this](const reader::Event& event) {
      threads_.of(event);
      return false;
    });
    names_hosts_ = threads_.has_several_hosts();
  }

  ClassInfo& info_of(const reader::EventClass& type) {
    return classes_.get(type, [this](const reader::EventClass& met) {
      return ClassInfo{IdentityFields(met), spans_.role_of(met)};
    });
  }

  const ClassInfo& declared(const reader::EventClass& type) {
    ClassInfo& info = info_of(type);
    if (info.name != 0) {
      return info;
    }
    info.name = intern(pb_interned::kEventNames, type.name);
    // A slice gathers the arguments of both its ends, and those of the same name would collide.
    const std::string prefix = info.span.edge == SpanRole::Edge::end ? "end_" : "";
    for (const reader::Field& field : type.fields) {
      if (&field == info.identity.pid || &field == info.identity.tid ||
          &field == info.identity.name) {
        continue;
      }
      const bool is_hidden =
          field.scope != reader::Scope::payload && type.find_payload(field.name()) != nullptr;
      const std::string name = prefix + (is_hidden ? "context_" : "") + std::string(field.name());
      info.arguments.push_back(
          {&field, intern(pb_interned::kAnnotationNames, name),
           field.type->labels ? intern(pb_interned::kAnnotationNames, name + "_label") : 0});
    }
    return info;
  }

  template <class Write>
  void packet(unsigned flags, Write write_content) {
    pb_.message(pb_trace::kPacket, [&] {
      pb_.integer(pb_packet::kSequence, 1);
      pb_.integer(pb_packet::kFlags, flags);
      write_content();
    });
  }

  std::uint64_t intern(unsigned table, const std::string& text) {
    const auto entry = interned_.emplace(std::pair(table, text), interned_.size() + 1);
    const std::uint64_t id = entry.first->second;
    if (entry.second) {
      packet(pb_packet::kNeedsState, [&] {
        pb_.message(pb_packet::kInterned, [&] {
          pb_.message(table, [&] {
            pb_.integer(pb_interned::kId, id);
            pb_.string(pb_interned::kName, text);
          });
        });
      });
    }
    return id;
  }

  template <class Write>
  void declare_track(std::uint64_t uuid, Write write_content) {
    packet(0, [&] {
      pb_.message(pb_packet::kTrack, [&] {
        pb_.integer(pb_track::kUuid, uuid);
        write_content();
      });
    });
  }

  /// Perfetto knows of one host, and takes equal ids for the same process or thread.
  std::int64_t unique_id(std::int64_t id, std::set<std::int64_t>& taken) {
    return id > 0 && id < kFirstInventedId && taken.insert(id).second ? id : next_invented_id_++;
  }

  std::int64_t declared_pid(const Process& process) {
    const auto entry = pids_.emplace(process.index, 0);
    std::int64_t& pid = entry.first->second;
    if (entry.second) {
      pid = unique_id(process.pid, taken_pids_);
      const std::string name = pid == process.pid ? process.name : process.label();
      declare_track(2 * process.index + 2, [&] {
        pb_.message(pb_track::kProcess, [&] {
          pb_.integer(pb_track::kPid, pid);
          pb_.string(pb_track::kProcessName, name + (names_hosts_ ? " on " + process.host : ""));
          pb_.string(pb_track::kProcessLabel, process.host);
        });
      });
    }
    return pid;
  }

  std::uint64_t track_of(const Thread& thread) {
    const std::uint64_t uuid = 2 * thread.index + 3;
    has_track_.resize(std::max(has_track_.size(), thread.index + 1));
    if (!has_track_[thread.index]) {
      has_track_[thread.index] = true;
      const std::int64_t pid = declared_pid(*thread.process);
      const std::int64_t tid = thread.tid == thread.process->pid && thread.tid != kUnknownId &&
                                       taken_tids_.insert(pid).second
                                   ? pid
                                   : unique_id(thread.tid, taken_tids_);
      declare_track(uuid, [&] {
        pb_.integer(pb_track::kParent, 2 * thread.process->index + 2);
        pb_.message(pb_track::kThread, [&] {
          pb_.integer(pb_track::kPid, pid);
          pb_.integer(pb_track::kTid, tid);
          pb_.string(pb_track::kThreadName, tid == thread.tid ? thread.name : thread.label());
        });
      });
    }
    return uuid;
  }

  template <class Write>
  void track_event(reader::Time time, unsigned type, std::uint64_t track, std::uint64_t name,
                   Write write_annotations) {
    packet(pb_packet::kNeedsState, [&] {
      pb_.integer(pb_packet::kTimestamp, std::max<reader::Time>(time, 0));
      pb_.message(pb_packet::kEvent, [&] {
        pb_.integer(pb_event::kType, type);
        pb_.integer(pb_event::kTrack, track);
        if (name != 0) {
          pb_.integer(pb_event::kNameId, name);
        }
        write_annotations();
      });
    });
  }

  void write_instant(const Thread& thread, const reader::Event& event) {
    write_event(pb_event::kInstant, thread, declared(*event.type).name, event);
  }

  void write_event(unsigned type, const Thread& thread, std::uint64_t name,
                   const reader::Event& event) {
    const ClassInfo& info = declared(*event.type);
    ++count_;
    track_event(event.time, type, track_of(thread), name, [&] {
      for (const Argument& argument : info.arguments) {
        const reader::Value value = event[*argument.field].chosen();
        pb_.message(pb_event::kAnnotation, [&] {
          pb_.integer(pb_annotation::kNameId, argument.name);
          write_value(value);
        });
        if (argument.label_name != 0) {
          pb_.message(pb_event::kAnnotation, [&] {
            scratch_.clear();
            append_labels(scratch_, value);
            pb_.integer(pb_annotation::kNameId, argument.label_name);
            pb_.string(pb_annotation::kString, scratch_.view());
          });
        }
      }
    });
  }

  void write_value(const reader::Value& value) {
    const reader::Type& type = *value.type;
    if (type.kind == reader::Kind::integer) {
      const unsigned natural = type.base == 16 ? pb_annotation::kPointer : pb_annotation::kUnsigned;
      pb_.integer(type.is_signed ? pb_annotation::kSigned : natural, value.integer());
    } else if (type.kind == reader::Kind::real) {
      pb_.real(pb_annotation::kReal, value.real());
    } else if (type.is_string()) {
      pb_.string(pb_annotation::kString, value.text());
    } else {
      scratch_.clear();
      append_value_json(scratch_, value);
      pb_.string(pb_annotation::kString, scratch_.view());
    }
  }

  void annotate(std::string_view name, unsigned kind, std::uint64_t value) {
    pb_.message(pb_event::kAnnotation, [&] {
      pb_.string(pb_annotation::kName, name);
      pb_.integer(kind, value);
    });
  }

  template <class Write>
  void write_on_loss_track(reader::Time time, const std::string& name, Write write_annotations) {
    if (!std::exchange(has_loss_track_, true)) {
      declare_track(kLossTrack, [&] { pb_.string(pb_track::kName, "Lost events"); });
    }
    track_event(time, pb_event::kInstant, kLossTrack, intern(pb_interned::kEventNames, name),
                write_annotations);
  }

  void write_gap(const reader::Gap& gap) {
    write_on_loss_track(gap.begin, "lost", [&] {
      annotate("events", pb_annotation::kUnsigned, gap.events);
      annotate("packets", pb_annotation::kUnsigned, gap.packets);
      annotate("until_ns", pb_annotation::kSigned, gap.end);
    });
  }

  Source& source_;
  Output& output_;
  ProtobufWriter pb_;
  TextBuffer scratch_;
  Threads threads_;
  Spans spans_;
  PerClass<ClassInfo> classes_;
  std::uint64_t count_ = 0;
  std::map<std::pair<unsigned, std::string>, std::uint64_t> interned_;
  std::vector<std::uint64_t> span_name_ids_;
  std::map<std::size_t, std::int64_t> pids_;
  std::set<std::int64_t> taken_pids_;
  std::set<std::int64_t> taken_tids_;
  std::int64_t next_invented_id_ = kFirstInventedId;
  std::vector<bool> has_track_;
  bool has_loss_track_ = false;
  bool names_hosts_ = false;
};

}  // namespace

std::uint64_t write_perfetto(Source& source, Output& output) {
  return PerfettoWriter(source, output).write();
}

}  // namespace ringtail::reading
