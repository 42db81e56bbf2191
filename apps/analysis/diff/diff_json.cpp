#include <array>
#include <cmath>

#include "apps/analysis/diff/diff.hpp"
#include "apps/analysis/text/json_writer.hpp"

namespace ringtail::analysis {
namespace {

void write_judgement(JsonWriter& json, Judgement judgement) {
  constexpr std::array kWords{"changed", "new", "gone", "uncertain", "noise"};
  json.member("verdict", kWords[static_cast<std::size_t>(judgement)]);
}

void write_if_known(JsonWriter& json, std::string_view key, bool is_known, double value) {
  is_known ? json.member(key, value) : json.member(key, nullptr);
}

void write_difference(JsonWriter& json, const Difference& difference) {
  const bool has_before = difference.judgement != Judgement::only_after;
  const bool has_after = difference.judgement != Judgement::only_before;
  write_if_known(json, "before", has_before, difference.before);
  write_if_known(json, "after", has_after, difference.after);
  write_if_known(json, "change", has_before && has_after && std::isfinite(difference.change()),
                 difference.change());
  write_if_known(json, "p_value", difference.p_value.has_value(), difference.p_value.value_or(0));
  write_judgement(json, difference.judgement);
}

std::string json_key_of(const Metric& metric) {
  if (metric.kind == Metric::Kind::percentile) {
    return metric.name() + "_ns";
  }
  return metric.kind == Metric::Kind::rate ? "per_second" : metric.name();
}

void write_causes(JsonWriter& json, const std::vector<CauseChange>& changes) {
  json.key("causes").open('[');
  for (const auto& [cause, before, after] : changes) {
    json.open('{').member("state", cause.state);
    cause.call.empty() ? json.member("call", nullptr) : json.member("call", cause.call);
    cause.function.empty() ? json.member("function", nullptr)
                           : json.member("function", cause.function);
    json.member("before_ns", before).member("after_ns", after).close('}');
  }
  json.close(']');
}

void write_topic(JsonWriter& json, const DiffResult& result, Topic topic, std::string_view key) {
  json.key(key).open('[');
  for (const ComparedSubject* row : result.rows_of(topic).first) {
    json.open('{').member("name", row->subject.name);
    write_judgement(json, row->judgement);
    json.member("count_before", row->count_before).member("count_after", row->count_after);
    for (const Difference& difference : row->differences) {
      json.key(json_key_of(difference.metric)).open('{');
      write_difference(json, difference);
      json.close('}');
    }
    if (topic < Topic::rates) {
      write_causes(json, result.causes_of(&row->subject));
    }
    json.close('}');
  }
  json.close(']');
}

void write_summary(JsonWriter& json, std::string_view key, const Summary& summary) {
  json.key(key).open('{').member("count", summary.events).member("duration_ns", summary.duration);
  json.member("complete", summary.is_complete).key("lost").open('{');
  json.member("events", summary.loss.events).member("packets", summary.loss.packets);
  json.member("earlier_events", summary.loss.earlier_events).close('}').close('}');
}

}  // namespace

void append_diff_json(TextBuffer& out, const DiffResult& result) {
  JsonWriter json(out);
  json.open('{');
  write_summary(json, "before", result.comparison.before);
  write_summary(json, "after", result.comparison.after);
  json.member("noise", result.options.noise).member("significance", kSignificance);
  write_topic(json, result, Topic::spans, "spans");
  write_topic(json, result, Topic::functions, "functions");
  write_topic(json, result, Topic::system_calls, "system_calls");
  write_topic(json, result, Topic::rates, "rates");
  write_topic(json, result, Topic::counters, "counters");
  write_causes(json, result.causes_of(nullptr));
  json.member("failed", result.has_failed()).key("beyond_limits").open('[');
  for (const Excess& excess : result.excesses) {
    json.open('{').member("condition", excess.condition).member("name", excess.subject.name);
    write_difference(json, excess.difference);
    json.member("fails", excess.fails()).close('}');
  }
  json.close(']').key("warnings").open('[');
  for (const std::string& warning : result.warnings) {
    json.value(warning);
  }
  json.close(']').close('}');
  out << '\n';
}

}  // namespace ringtail::analysis
