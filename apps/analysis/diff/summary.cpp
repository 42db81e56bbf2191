#include "apps/analysis/diff/summary.hpp"

#include <set>

#include "apps/analysis/model/explanations.hpp"
#include "apps/analysis/model/statistics.hpp"

namespace ringtail::analysis {
namespace {

/// A function's line changes from one build to the next.
std::string without_line(const SpanName& name) {
  const std::size_t colon = name.text.find_last_not_of("0123456789");
  const bool has_line =
      name.kind == SpanKind::function && colon != std::string::npos && name.text[colon] == ':';
  return has_line ? name.text.substr(0, colon) : name.text;
}

}  // namespace

Summary::Summary(Source& source) {
  const bool has_states = SchedulerEvents(*source.traces).has_switches;
  source.expect_passes(has_states ? 2 : 1);
  Model model(source);
  const Statistics statistics = gather_statistics(model);
  std::vector<CauseProfile> profiles;
  if (has_states) {
    Explanations explanations = gather_explanations(model, 0);
    profiles = std::move(explanations.by_name);
    SpanSums all{.count = 1};
    for (const ExplainedThread& thread : explanations.threads) {
      all.causes.add(thread.explanation.causes);
    }
    causes = name_causes(all, model);
  }
  source.progress.erase();
  source.warn_of_loss();
  events = statistics.total.events;
  duration = statistics.duration();
  loss = source.loss;
  is_complete = source.why_incomplete().empty();

  std::set<std::string_view> edges;
  for (const reader::EventClass* type : source.traces->event_classes()) {
    if (model.span_roles.of(*type).has_edge()) {
      edges.insert(type->name);
    }
  }
  for (const auto& [name, tally] : statistics.by_event) {
    if (!edges.contains(name)) {
      subjects[{Topic::rates, name}].count += tally.events;
    }
  }
  std::map<std::string, unsigned> namesakes;
  for (const SpanStatistics& row : statistics.by_span) {
    ++namesakes[without_line(row.name)];
  }
  for (const SpanStatistics& row : statistics.by_span) {
    const std::string short_name = without_line(row.name);
    const std::string& name = namesakes[short_name] == 1 ? short_name : row.name.text;
    subjects[{Topic::rates, name}].count += row.count();
    if (row.durations.count() > 0) {
      Measurements& spans = subjects[{static_cast<Topic>(row.name.kind), name}];
      spans = {row.durations.count(), row.durations};
      if (row.name_index < profiles.size()) {
        spans.causes = name_causes(profiles[row.name_index].all(), model);
      }
      for (const Durations::Bar& bucket : row.durations.buckets()) {
        spans.samples[static_cast<double>(bucket.from)] += bucket.count;
      }
    }
  }
  for (const Counter& counter : statistics.counters) {
    if (counter.count > 0) {
      Measurements& all = subjects[{Topic::counters, counter.name}];
      all.count += counter.count;
      all.mean += (counter.mean() - all.mean) * static_cast<double>(counter.count) /
                  static_cast<double>(all.count);
      for (const double mean : counter.stretch_means()) {
        ++all.samples[mean];
      }
    }
  }
}

const Measurements& Summary::operator[](const Subject& subject) const {
  static const Measurements none;
  const auto found = subjects.find(subject);
  return found != subjects.end() ? found->second : none;
}

}  // namespace ringtail::analysis
