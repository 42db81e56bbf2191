#include "apps/analysis/diff/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace ringtail::analysis {
namespace {

std::vector<Metric> metrics_of(Topic topic) {
  if (topic == Topic::rates || topic == Topic::counters) {
    return {{topic == Topic::rates ? Metric::Kind::rate : Metric::Kind::mean}};
  }
  return {{Metric::Kind::percentile, 50}, {Metric::Kind::percentile, 99}};
}

/// Grows alike with a rise and with the fall that undoes it.
double size_of(const Difference& difference) {
  const double distance = std::abs(difference.after - difference.before);
  return distance == 0
             ? 0
             : distance / std::min(std::abs(difference.before), std::abs(difference.after));
}

bool is_significant(const PValue& p_value) { return p_value && *p_value < kSignificance; }

struct Frequency {
  Frequency(const Summary& summary, const Subject& subject, const Metric& metric)
      : seen{summary[subject].count,
             metric.kind == Metric::Kind::rate ? static_cast<double>(summary.duration) / 1e9 : 1},
        loss(summary.loss) {}

  double value() const {
    return seen.exposure > 0 ? static_cast<double>(seen.count) / seen.exposure : 0;
  }

  Occurrences seen;
  LossTotals loss;
};

/// A difference counts only if it would remain had every lost event been of this name.
PValue test_frequencies(Frequency lower, const Frequency& higher) {
  const PValue as_seen = test_rates(lower.seen, higher.seen);
  if (!is_significant(as_seen)) {
    return as_seen;
  }
  lower.seen.count += lower.loss.events;
  const PValue at_worst = test_rates(lower.seen, higher.seen);
  return lower.loss.packets == 0 && lower.value() < higher.value() && is_significant(at_worst)
             ? at_worst
             : std::nullopt;
}

}  // namespace

std::string Metric::name() const {
  switch (kind) {
    case Kind::percentile:
      return "p" + std::to_string(percent);
    case Kind::rate:
      return "rate";
    case Kind::count:
      return "count";
    default:
      return "mean";
  }
}

bool Metric::applies_to(Topic topic) const {
  if (kind == Kind::percentile) {
    return topic < Topic::rates;
  }
  return topic == (kind == Kind::mean ? Topic::counters : Topic::rates);
}

double Difference::change() const {
  return after == before ? 0 : (after - before) / std::abs(before);
}

Difference Comparison::compare(const Subject& subject, const Metric& metric, double noise) const {
  Difference result{metric};
  if (subject.topic == Topic::rates) {
    const Frequency first(before, subject, metric);
    const Frequency second(after, subject, metric);
    result.before = first.value();
    result.after = second.value();
    result.p_value = result.before < result.after ? test_frequencies(first, second)
                                                  : test_frequencies(second, first);
  } else {
    const Measurements& first = before[subject];
    const Measurements& second = after[subject];
    const bool is_mean = metric.kind == Metric::Kind::mean;
    const auto value = [&](const Measurements& of) {
      return is_mean ? of.mean : static_cast<double>(of.durations.percentile(metric.percent));
    };
    result.before = value(first);
    result.after = value(second);
    if (first.count == 0 || second.count == 0) {
      result.judgement = first.count == 0 ? Judgement::only_after : Judgement::only_before;
      return result;
    }
    result.p_value = test_percentile(first.samples, second.samples, is_mean ? 50 : metric.percent);
  }
  if (std::abs(result.change()) > noise && (!result.p_value || is_significant(result.p_value))) {
    result.judgement = result.p_value ? Judgement::changed : Judgement::uncertain;
  }
  return result;
}

std::vector<Subject> Comparison::subjects() const {
  std::set<Subject> all;
  for (const Summary* summary : {&before, &after}) {
    for (const auto& entry : summary->subjects) {
      all.insert(entry.first);
    }
  }
  return {all.begin(), all.end()};
}

std::vector<ComparedSubject> Comparison::rank(double noise) const {
  std::vector<ComparedSubject> rows;
  for (const Subject& subject : subjects()) {
    ComparedSubject row{subject, before[subject].count, after[subject].count};
    for (const Metric& metric : metrics_of(subject.topic)) {
      row.differences.push_back(compare(subject, metric, noise));
      row.judgement = std::min(row.judgement, row.differences.back().judgement);
    }
    rows.push_back(std::move(row));
  }
  std::ranges::sort(rows, {}, [](const ComparedSubject& row) {
    double size = 0;
    for (const Difference& difference : row.differences) {
      size = std::max(size, difference.judgement == row.judgement ? size_of(difference) : 0);
    }
    return std::tuple(row.judgement, -size, std::string_view(row.subject.name));
  });
  return rows;
}

}  // namespace ringtail::analysis
