// Perfetto's own format: a sequence of TracePacket messages with track events.

#include <algorithm>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <set>

#include "apps/analysis/export/event_json.hpp"
#include "apps/analysis/export/export.hpp"
#include "apps/analysis/model/model.hpp"
#include "apps/analysis/text/escape.hpp"
#include "apps/analysis/text/value_text.hpp"

namespace ringtail::analysis {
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

using Message = protozero::pbf_writer;

void add_text(Message& message, unsigned field, std::string_view text) {
  // Protocol Buffers' strings must be UTF-8.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    message.add_string(field, text.data(), text.size());
  } else {
    message.add_string(field, with_invalid_bytes_replaced(text));
  }
}

/// An annotation of `event` whose name is not interned.
Message annotation_of(Message& event, const char* name) {
  Message annotation(event, pb_event::kAnnotation);
  annotation.add_string(pb_annotation::kName, name);
  return annotation;
}

class PerfettoWriter : public Listener {
 public:
  static constexpr bool kWantsInstants = true;

  PerfettoWriter(Model& model, BufferedWriter& output) : model_(model), output_(output) {}

  std::uint64_t write() {
    // A track is declared once, before its events, so a thread's last name has to be known early.
    model_.find_threads();
    names_hosts_ = model_.threads.has_several_hosts();
    write_packet(pb_packet::kStateCleared, [](Message& /*packet*/) {});
    const Time last_time = model_.read(*this).end;
    for (const std::string& reason : model_.source.why_incomplete()) {
      write_on_loss_track(last_time, "incomplete", [&](Message& event) {
        Message because = annotation_of(event, "because");
        add_text(because, pb_annotation::kString, reason);
      });
    }
    return count_;
  }

  bool keep_going() { return output_.keep_going(); }

  void instant(const Thread& thread, const reader::Event& event) {
    write_event(pb_event::kInstant, thread, declared(*event.type).name, event);
  }

  void began(const Span& span, const reader::Event& event) {
    const std::vector<SpanName>& names = model_.spans.names();
    span_name_ids_.resize(names.size());
    std::uint64_t& name = span_name_ids_[span.name];
    name = name != 0 ? name : intern(pb_interned::kEventNames, names[span.name].text);
    write_event(pb_event::kBegin, *span.thread, name, event);
  }

  void ended(const Span& span, const reader::Event* event) {
    if (event != nullptr) {
      return write_event(pb_event::kEnd, *span.thread, 0, *event);
    }
    track_event(span.end, pb_event::kEnd, track_of(*span.thread), 0, [](Message& end) {
      annotation_of(end, "unfinished").add_bool(pb_annotation::kBool, true);
    });
  }

  void unmatched(const Thread& thread, std::uint32_t /*name*/, const reader::Event& event) {
    instant(thread, event);
  }

  void gap(const reader::Gap& found) {
    write_on_loss_track(found.begin, "lost", [&](Message& event) {
      annotation_of(event, "events").add_uint64(pb_annotation::kUnsigned, found.events);
      annotation_of(event, "packets").add_uint64(pb_annotation::kUnsigned, found.packets);
      annotation_of(event, "until_ns").add_int64(pb_annotation::kSigned, found.end);
    });
  }

 private:
  struct Argument {
    const reader::Field* field = nullptr;
    std::uint64_t name = 0;
    std::uint64_t label_name = 0;
  };
  struct DeclaredClass {
    std::uint64_t name = 0;
    std::vector<Argument> arguments;
  };

  const DeclaredClass& declared(const reader::EventClass& type) {
    return classes_.get(type, [this](const reader::EventClass& met) { return declare(met); });
  }

  DeclaredClass declare(const reader::EventClass& type) {
    const EventRoles roles = model_.roles_of(type);
    DeclaredClass result{intern(pb_interned::kEventNames, type.name)};
    // A slice gathers the arguments of both its ends, and those of the same name would collide.
    const std::string prefix = roles.span.edge == SpanRole::Edge::end ? "end_" : "";
    for (const reader::Field& field : type.fields) {
      if (&field == roles.identity.pid || &field == roles.identity.tid ||
          &field == roles.identity.name) {
        continue;
      }
      const bool is_hidden =
          field.scope != reader::Scope::payload && type.find_payload(field.name()) != nullptr;
      const std::string name = prefix + (is_hidden ? "context_" : "") + std::string(field.name());
      result.arguments.push_back(
          {&field, intern(pb_interned::kAnnotationNames, name),
           field.type->labels ? intern(pb_interned::kAnnotationNames, name + "_label") : 0});
    }
    return result;
  }

  template <class Write>
  void write_packet(unsigned flags, Write write_content) {
    packet_.clear();
    {
      Message trace(packet_);
      Message packet(trace, pb_trace::kPacket);
      packet.add_uint32(pb_packet::kSequence, 1);
      packet.add_uint32(pb_packet::kFlags, flags);
      write_content(packet);
    }
    output_.text << packet_;
  }

  std::uint64_t intern(unsigned table, const std::string& text) {
    const auto entry = interned_.emplace(std::pair(table, text), interned_.size() + 1);
    const std::uint64_t id = entry.first->second;
    if (entry.second) {
      write_packet(pb_packet::kNeedsState, [&](Message& packet) {
        Message tables(packet, pb_packet::kInterned);
        Message row(tables, table);
        row.add_uint64(pb_interned::kId, id);
        add_text(row, pb_interned::kName, text);
      });
    }
    return id;
  }

  template <class Write>
  void declare_track(std::uint64_t uuid, Write write_content) {
    write_packet(0, [&](Message& packet) {
      Message track(packet, pb_packet::kTrack);
      track.add_uint64(pb_track::kUuid, uuid);
      write_content(track);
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
      declare_track(2 * process.index + 2, [&](Message& track) {
        Message about(track, pb_track::kProcess);
        about.add_int64(pb_track::kPid, pid);
        add_text(about, pb_track::kProcessName, name + (names_hosts_ ? " on " + process.host : ""));
        add_text(about, pb_track::kProcessLabel, process.host);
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
      declare_track(uuid, [&](Message& track) {
        track.add_uint64(pb_track::kParent, 2 * thread.process->index + 2);
        Message about(track, pb_track::kThread);
        about.add_int64(pb_track::kPid, pid);
        about.add_int64(pb_track::kTid, tid);
        add_text(about, pb_track::kThreadName, tid == thread.tid ? thread.name : thread.label());
      });
    }
    return uuid;
  }

  template <class Write>
  void track_event(Time time, unsigned type, std::uint64_t track, std::uint64_t name,
                   Write write_annotations) {
    write_packet(pb_packet::kNeedsState, [&](Message& packet) {
      packet.add_int64(pb_packet::kTimestamp, std::max<Time>(time, 0));
      Message event(packet, pb_packet::kEvent);
      event.add_uint32(pb_event::kType, type);
      event.add_uint64(pb_event::kTrack, track);
      if (name != 0) {
        event.add_uint64(pb_event::kNameId, name);
      }
      write_annotations(event);
    });
  }

  void write_event(unsigned type, const Thread& thread, std::uint64_t name,
                   const reader::Event& event) {
    const std::vector<Argument>& arguments = declared(*event.type).arguments;
    ++count_;
    track_event(event.time, type, track_of(thread), name, [&](Message& message) {
      for (const Argument& argument : arguments) {
        const reader::Value value = event[*argument.field].chosen();
        write_value(message, argument.name, value);
        if (argument.label_name != 0) {
          Message label(message, pb_event::kAnnotation);
          label.add_uint64(pb_annotation::kNameId, argument.label_name);
          scratch_.clear();
          append_labels(scratch_, value);
          add_text(label, pb_annotation::kString, scratch_.view());
        }
      }
    });
  }

  void write_value(Message& event, std::uint64_t name, const reader::Value& value) {
    const reader::Type& type = *value.type;
    Message annotation(event, pb_event::kAnnotation);
    annotation.add_uint64(pb_annotation::kNameId, name);
    if (type.kind == reader::Kind::integer) {
      const unsigned natural = type.base == 16 ? pb_annotation::kPointer : pb_annotation::kUnsigned;
      annotation.add_uint64(type.is_signed ? pb_annotation::kSigned : natural, value.integer());
    } else if (type.kind == reader::Kind::real) {
      annotation.add_double(pb_annotation::kReal, value.real());
    } else if (type.is_string()) {
      add_text(annotation, pb_annotation::kString, value.text());
    } else {
      scratch_.clear();
      append_value_json(scratch_, value);
      add_text(annotation, pb_annotation::kString, scratch_.view());
    }
  }

  template <class Write>
  void write_on_loss_track(Time time, const std::string& name, Write write_annotations) {
    if (!std::exchange(has_loss_track_, true)) {
      declare_track(kLossTrack,
                    [](Message& track) { track.add_string(pb_track::kName, "Lost events"); });
    }
    track_event(time, pb_event::kInstant, kLossTrack, intern(pb_interned::kEventNames, name),
                write_annotations);
  }

  Model& model_;
  BufferedWriter& output_;
  std::string packet_;
  TextBuffer scratch_;
  PerClass<DeclaredClass> classes_;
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

std::uint64_t write_perfetto(Source& source, BufferedWriter& output) {
  source.expect_passes(2);
  Model model(source);
  return PerfettoWriter(model, output).write();
}

}  // namespace ringtail::analysis
