#include "actors/trigger/span_watch.hpp"

#include "actors/trigger/captures.hpp"
#include "actors/trigger/slow_spans.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::actors {
namespace {

/// A span's fields are in its beginning, so a filter or a capture needs that of a scoped one too.
bool needs_beginnings(const TriggerCondition& condition) {
  return !condition.rule.filter.empty() || !condition.captures.empty();
}

Rule rule_for(const TriggerCondition& condition, std::string_view suffix, EventForm form,
              std::string filter = {}) {
  Rule rule = rule_for_edges(condition.rule, suffix);
  rule.form = form;
  rule.filter = std::move(filter);
  return rule;
}

/// What the events of one type are to the watch. A beginning can look like one of both kinds.
struct Role {
  bool begins = false;
  bool is_scoped = false;
  /// Of a request.
  const reader::Field* id = nullptr;
  const reader::Field* duration = nullptr;
  const reader::Field* pid = nullptr;
  std::uint64_t name = 0;
  /// Stands for the trace and the pid namespace.
  std::uint64_t place = 0;
};

const reader::Field* request_id_of(const reader::EventClass& type) {
  const reader::Field* id = type.find_payload(kIdField);
  return id != nullptr && id->type->base == 16 ? id : nullptr;
}

class SpanWatch : public Watch {
 public:
  SpanWatch(const TriggerCondition& condition, std::uint64_t fired,
            std::shared_ptr<PendingFirings> firings)
      : Watch(condition, true),
        needs_beginnings_(needs_beginnings(condition)),
        spans_(condition.longer_than_ns.value_or(0)),
        fired_(fired),
        firings_(std::move(firings)) {}

  std::uint64_t service(std::uint64_t now, const std::function<void()>& /*flush*/) override {
    read_from_ = now;
    return UINT64_MAX;
  }

  sinks::Shortfall settle(Settle how) override {
    // The types last only as long as the events.
    std::map<const reader::EventClass*, Role> roles;
    const Arrivals arrived = take_arrivals([&](const reader::Event& event) {
      const auto [known, is_new] = roles.try_emplace(event.type);
      if (is_new) {
        known->second = role_of(event);
      }
      add_edges(event, known->second);
    });
    if (arrived.lost != 0) {
      spans_.note_loss();
    }
    report(spans_.take_until(how == Settle::nothing ? read_from_ : UINT64_MAX));
    return {};
  }

 private:
  Role role_of(const reader::Event& event) {
    const reader::EventClass& type = *event.type;
    const reader::Metadata& trace = *event.stream->trace->metadata;
    epoch_offset_ = type.stream->clock.value_or(reader::Clock{}).offset;
    Role role{.begins = type.name.ends_with(kBeginSuffix),
              .id = request_id_of(type),
              .pid = type.find_context("vpid"),
              .place = boost::hash_value(std::tie(trace.uuid, type.space))};
    const std::string name =
        type.name.substr(0, type.name.size() - (role.begins ? kBeginSuffix : kEndSuffix).size());
    role.name = std::ranges::find(names_, name) - names_.begin();
    if (role.name == names_.size()) {
      names_.push_back(name);
    }
    if (!role.begins) {
      role.duration = role.id == nullptr ? type.find_payload(kDurationField) : nullptr;
      return role;
    }
    bool has_request_end = false;
    for (const reader::EventClass& other : trace.events) {
      if (other.name == name + std::string(kEndSuffix)) {
        has_request_end |= request_id_of(other) != nullptr;
        role.is_scoped |= request_id_of(other) == nullptr;
      }
    }
    // A request's end may be in another user's trace.
    if (role.is_scoped && !has_request_end) {
      role.id = nullptr;
    }
    return role;
  }

  void add_edges(const reader::Event& event, const Role& role) {
    using Kind = SpanEdge::Kind;
    const std::uint64_t time = static_cast<std::uint64_t>(event.time) - epoch_offset_;
    const std::uint64_t process =
        (role.place << 32 | 1U << 31) + (role.pid != nullptr ? event[*role.pid].integer() : 0);
    const auto add = [&](Kind kind, SpanEdge::Key key) {
      spans_.add({kind, key, time, captures_of(event, captures())});
    };
    if (role.id != nullptr) {
      const std::uint64_t id = event[*role.id].integer();
      add(role.begins ? Kind::beginning : Kind::end,
          {role.name * 2, is_global_id(id) ? 0 : process, id});
    }
    if (role.is_scoped && needs_beginnings_) {
      add(Kind::beginning, {role.name * 2 + 1, process, time});
    } else if (role.duration != nullptr) {
      add(needs_beginnings_ ? Kind::end : Kind::timed_end,
          {role.name * 2 + 1, process, time - event[*role.duration].integer()});
    }
  }

  void report(std::vector<SlowSpan> slow) {
    PendingFirings::Batch batch;
    for (SlowSpan& span : slow) {
      span.captures.insert(span.captures.begin(), {.name = std::string(kDurationField),
                                                   .kind = CapturedValue::Kind::unsigned_integer,
                                                   .numbers = {span.duration}});
      batch.known.push({.firing = ++fired_,
                        .time = static_cast<std::int64_t>(span.ended + epoch_offset_),
                        .event = names_[span.span / 2],
                        .captures = std::move(span.captures)});
      batch.times.add(FiringTimes::at(span.ended));
    }
    if (spans_.has_forgotten() && !std::exchange(has_warned_, true)) {
      batch.warnings.insert("more than " + std::to_string(SlowSpans::kMostOpen) +
                            " spans were open, and it has forgotten the oldest");
    }
    if (!slow.empty() || !batch.warnings.empty()) {
      batch.fired = fired_;
      firings_->add(batch);
    }
  }

  bool needs_beginnings_;
  SlowSpans spans_;
  /// A span's number is twice its name's place here, and one more if it is scoped.
  std::vector<std::string> names_;
  std::uint64_t epoch_offset_ = 0;
  /// When the present pass over the rings began.
  std::uint64_t read_from_ = 0;
  bool has_warned_ = false;
  std::uint64_t fired_;
  std::shared_ptr<PendingFirings> firings_;
};

}  // namespace

std::vector<Request> requests_to_watch_spans(const TriggerCondition& condition,
                                             std::vector<std::string> contexts) {
  constexpr const char* kPaired = "paired";
  constexpr const char* kSlow = "slow";
  ChannelSettings rings{.mode = LossMode::discard,
                        .subbuffer_size = 512 << 10,
                        .subbuffer_count = 8,
                        .switch_timer_us = 0,
                        .read_timer_us = 20'000,
                        .shrinks = true};
  if (std::ranges::count(contexts, "vpid") == 0) {
    contexts.emplace_back("vpid");
  }
  std::vector<Request> requests{request::EnableChannels{"", Domain::user, {kPaired}, rings},
                                request::AddContexts{"", Domain::user, kPaired, contexts}};
  std::vector<Rule> paired{rule_for(condition, kEndSuffix, EventForm::request_edge)};
  if (needs_beginnings(condition)) {
    paired.push_back(rule_for(condition, kBeginSuffix, EventForm::any, condition.rule.filter));
    paired.push_back(rule_for(condition, kEndSuffix, EventForm::scoped_end));
  } else {
    paired.push_back(rule_for(condition, kBeginSuffix, EventForm::request_edge));
    rings.subbuffer_size = 16 << 10;
    rings.read_timer_us = 0;
    const std::string is_slow =
        std::string(kDurationField) + " > " + std::to_string(condition.longer_than_ns.value_or(0));
    requests.emplace_back(request::EnableChannels{"", Domain::user, {kSlow}, rings});
    requests.emplace_back(
        request::EnableRules{"",
                             Domain::user,
                             kSlow,
                             {rule_for(condition, kEndSuffix, EventForm::scoped_end, is_slow)}});
  }
  requests.emplace_back(request::EnableRules{"", Domain::user, kPaired, paired});
  return requests;
}

std::unique_ptr<Watch> make_span_watch(const TriggerCondition& condition, std::uint64_t fired,
                                       std::shared_ptr<PendingFirings> firings) {
  return std::make_unique<SpanWatch>(condition, fired, std::move(firings));
}

}  // namespace ringtail::actors
