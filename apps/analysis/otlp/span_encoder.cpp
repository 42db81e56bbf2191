#include "apps/analysis/otlp/span_encoder.hpp"

#include "apps/analysis/export/perfetto_packets.hpp"
#include "apps/analysis/otlp/attributes.hpp"
#include "apps/analysis/otlp/lineage.hpp"
#include "apps/analysis/otlp/schema.hpp"
#include "apps/analysis/text/value_text.hpp"

namespace ringtail::analysis::otlp {
namespace {

/// As many as OpenTelemetry's own libraries keep.
constexpr std::uint32_t kMostEventsOfSpan = 128;
constexpr std::uint8_t kSampledFlag = 1;

std::uint64_t unix_time(Time time) { return static_cast<std::uint64_t>(std::max<Time>(time, 0)); }

/// A field of that name, or an application's context.
const reader::Field* traceparent_field(const reader::EventClass& type) {
  const auto found = std::find_if(type.fields.rbegin(), type.fields.rend(), [](const auto& field) {
    return field.scope == reader::Scope::payload ? field.name() == "traceparent"
                                                 : field.name().ends_with("traceparent");
  });
  return found != type.fields.rend() ? &*found : nullptr;
}

class SpanEncoder final : public Listener {
 public:
  static constexpr bool kWantsInstants = true;

  SpanEncoder(Model& model, const Outcomes& outcomes, Batches& batches)
      : model_(model), outcomes_(outcomes), batches_(batches) {}

  void start(const Spans& spans) { spans_ = &spans; }
  bool keep_going() const { return !batches_.has_ended(); }

  void began(const Span& span, const reader::Event& event) override {
    if (!outcomes_.is_exported(span)) {
      return;
    }
    lineage_.begin(span, event, *spans_, traceparent_in(event));
    open_.resize(std::max<std::size_t>(open_.size(), span.slot + 1));
    open_[span.slot].start(*span.thread);
    add_fields(open_[span.slot].attributes, event, Fields::all);
  }

  void ended(const Span& span, const reader::Event* event, const Work* work) override {
    if (event == nullptr ||
        !(span.has_beginning() ? outcomes_.is_exported(span) : span.is_measured())) {
      return;
    }
    Content& content = span.has_beginning() ? open_[span.slot] : lone_.start(*span.thread);
    add_fields(content.attributes, *event, Fields::of_end);
    if (work != nullptr) {
      content.attributes.add_number("ringtail.queued_ns", static_cast<std::int64_t>(work->queued));
    }
    write(span, lineage_.end(span, *event), content);
  }

  void instant(const Thread& thread, const reader::Event& event) {
    const std::optional<std::uint32_t> slot = lineage_.worked_for(thread, *spans_);
    if (!slot) {
      ++events_outside;
      return;
    }
    Content& content = open_[*slot];
    if (++content.event_count > kMostEventsOfSpan ||
        content.events.size() > Attributes::kMostBytes) {
      ++content.dropped_events;
      return;
    }
    of_event_.clear();
    add_fields(of_event_, event, Fields::all);
    bytes_ = of_event_.bytes();
    Message message(bytes_);
    message.add_fixed64(span_event::kTime, unix_time(event.time));
    add_text(message, span_event::kName, event.type->name);
    add_unless_zero(message, span_event::kDroppedAttributes, of_event_.dropped());
    Message(content.events).add_message(span::kEvent, bytes_);
  }

  void counter(const Thread& /*thread*/, const reader::Event& /*event*/,
               const reader::Value& /*value*/) {
    ++counter_values;
  }

  std::uint64_t events_outside = 0;
  std::uint64_t counter_values = 0;
  std::uint64_t invalid_traceparents = 0;

 private:
  struct Content {
    Attributes attributes{span::kAttribute};
    std::string events;
    std::uint64_t event_count = 0;
    std::uint32_t dropped_events = 0;

    Content& start(const Thread& thread) {
      attributes.clear();
      events.clear();
      event_count = dropped_events = 0;
      if (thread.tid != kUnknownId) {
        attributes.add_number("thread.id", thread.tid);
      }
      if (thread.tid != kUnknownId && !thread.name.empty()) {
        attributes.add_text("thread.name", thread.name);
      }
      return *this;
    }
  };

  struct ClassFields {
    /// The payload first, so that a context gives way to a field of its name.
    std::vector<const reader::Field*> all;
    std::vector<const reader::Field*> of_end;
    const reader::Field* traceparent = nullptr;
  };
  enum class Fields : std::uint8_t { all, of_end };

  static void add_unless_zero(Message& message, unsigned field, std::uint32_t value) {
    if (value != 0) {
      message.add_uint32(field, value);
    }
  }

  const ClassFields& fields_of(const reader::EventClass& met) {
    return classes_.get(met, [this](const reader::EventClass& type) {
      const auto [identity, role] = std::pair(IdentityFields(type), model_.span_roles.of(type));
      ClassFields fields{.traceparent = traceparent_field(type)};
      for (const reader::Field& field : type.fields) {
        if (is_own_field(field)) {
          fields.all.push_back(&field);
        }
        const bool is_implied = &field == role.duration || &field == role.address ||
                                (role.pairs_by_id && &field == role.id);
        if (is_own_field(field) && !is_implied) {
          fields.of_end.push_back(&field);
        }
      }
      for (const reader::Field& field : type.fields) {
        if (field.scope != reader::Scope::payload && &field != identity.pid &&
            &field != identity.tid && &field != identity.name && &field != stack_field(type)) {
          fields.all.push_back(&field);
        }
      }
      return fields;
    });
  }

  void add_fields(Attributes& attributes, const reader::Event& event, Fields which) {
    const ClassFields& fields = fields_of(*event.type);
    for (const reader::Field* field : which == Fields::all ? fields.all : fields.of_end) {
      std::string key(field->name());
      if (attributes.has(key)) {
        key.insert(0, which == Fields::all ? "context_" : "end_");
      }
      attributes.add(key, event[*field]);
    }
  }

  std::optional<TraceParent> traceparent_in(const reader::Event& event) {
    const reader::Field* field = fields_of(*event.type).traceparent;
    if (field == nullptr) {
      return std::nullopt;
    }
    const reader::Value value = event[*field].chosen();
    const std::string_view text = value.type->is_string() ? value.text() : "";
    const std::optional<TraceParent> parsed = TraceParent::parse(text);
    // A request that came without the header is recorded with one of these two.
    invalid_traceparents += parsed || text.empty() || text == "(null)" ? 0 : 1;
    return parsed;
  }

  void write(const Span& ended, const Descent& descent, const Content& content) {
    bytes_.clear();
    Message message(bytes_);
    message.add_bytes(span::kTraceId, descent.trace.data(), descent.trace.size());
    message.add_bytes(span::kId, descent.id.data(), descent.id.size());
    if (descent.parent) {
      message.add_bytes(span::kParentId, descent.parent->data(), descent.parent->size());
    }
    add_text(message, span::kName, model_.span_roles.names()[ended.name].text);
    message.add_enum(span::kKind, span::kInternalKind);
    message.add_fixed64(span::kStart, unix_time(ended.begin));
    message.add_fixed64(span::kEnd, unix_time(ended.end));
    message.add_fixed32(span::kFlags, descent.context ? descent.context->flags : kSampledFlag);
    add_unless_zero(message, span::kDroppedAttributes, content.attributes.dropped());
    add_unless_zero(message, span::kDroppedEvents, content.dropped_events);
    bytes_.append(content.attributes.bytes()).append(content.events);
    batches_.add(*ended.thread->process, bytes_);
  }

  Model& model_;
  const Outcomes& outcomes_;
  Batches& batches_;
  const Spans* spans_ = nullptr;
  Lineage lineage_{model_, outcomes_};
  PerClass<ClassFields> classes_;
  /// By slot, and of a span whose first event is missing.
  std::vector<Content> open_;
  Content lone_;
  Attributes of_event_{span_event::kAttribute};
  std::string bytes_;
};

}  // namespace

void encode_spans(Source& source, std::uint64_t spans_per_batch, TakeBatch take) {
  source.expect_passes(2);
  Model model(source);
  Outcomes outcomes;
  model.read(outcomes);
  Batches batches(model.threads, spans_per_batch, std::move(take));
  SpanEncoder encoder(model, outcomes, batches);
  model.read(encoder);
  batches.flush();
  if (batches.has_ended()) {
    return;
  }
  const auto warn_of = [&](std::uint64_t count, const char* before, const char* noun,
                           const char* after) {
    if (count > 0) {
      source.warn(before + counted(count, noun) + after);
    }
  };
  warn_of(outcomes.left_out, "left out ", "span", " that cannot be timed; `stats` says why");
  warn_of(encoder.events_outside, "left out ", "event", " outside any span");
  warn_of(encoder.counter_values, "left out ", "value", " of counters");
  warn_of(encoder.invalid_traceparents, "ignored the invalid traceparent of ", "span", "");
  source.warn_of_loss();
}

}  // namespace ringtail::analysis::otlp
