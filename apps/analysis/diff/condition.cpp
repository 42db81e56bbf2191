#include "apps/analysis/diff/condition.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "protocol/rules/nearest.hpp"
#include "protocol/rules/pattern.hpp"
#include "protocol/wire/amounts.hpp"

namespace ringtail::analysis {
namespace {

/// Removes the last word from `text`.
std::string_view take_last_word(std::string_view& text) {
  text = without_spaces_around(text);
  const std::string_view word = text.substr(text.find_last_of(" \t") + 1);
  text.remove_suffix(word.size());
  return word;
}

Result<double> parse_amount(std::string_view text) {
  double amount = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), amount);
  if (error != std::errc() || end != text.end() || !std::isfinite(amount) || amount < 0) {
    return fail(ErrorCode::usage, quote(text) + " is not a number of 0 or more");
  }
  return amount;
}

Result<Metric> parse_metric(std::string_view word) {
  std::vector<Metric> all{{Metric::Kind::rate}, {Metric::Kind::count}, {Metric::Kind::mean}};
  for (unsigned percent = 50; percent < 100; ++percent) {
    all.push_back({Metric::Kind::percentile, percent});
  }
  const auto found = std::ranges::find(all, word, &Metric::name);
  if (found == all.end()) {
    return fail(ErrorCode::usage,
                quote(word) + " is no figure; use p50 to p99, rate, count, or a counter's mean");
  }
  return *found;
}

Result<double> parse_limit(std::string_view text, const Metric& metric) {
  if (text.ends_with('%')) {
    return parse_percentage(text);
  }
  if (metric.kind != Metric::Kind::percentile) {
    return parse_amount(text);
  }
  if (parse_amount(text)) {
    return fail(ErrorCode::usage, quote(text) + " needs % or a unit of time");
  }
  constexpr std::chrono::nanoseconds kStep(1);
  RINGTAIL_LET(time, parse_duration(text, kStep, kStep));
  return static_cast<double>(time);
}

}  // namespace

Result<double> parse_percentage(std::string_view text) {
  RINGTAIL_LET(amount, parse_amount(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))));
  return amount / 100;
}

Result<Condition> Condition::parse(std::string_view text) {
  std::string_view rest = text;
  const std::string_view change = take_last_word(rest);
  const std::string_view figure = take_last_word(rest);
  const std::string_view name = without_spaces_around(rest);
  if (name.empty() || !(change.starts_with('+') || change.starts_with('-'))) {
    return fail(ErrorCode::usage, quote(text) +
                                      " is not a name, a figure and a change with its sign, as in "
                                      "'web:request p99 +10%'");
  }
  RINGTAIL_LET(metric, parse_metric(figure));
  RINGTAIL_LET(limit, parse_limit(change.substr(1), metric));
  return Condition{std::string(text),       std::string(name),     metric,
                   change.starts_with('+'), change.ends_with('%'), limit};
}

Result<std::vector<Excess>> Condition::check(const Comparison& comparison) const {
  std::vector<Excess> excesses;
  std::vector<std::string> others;
  std::string obstacle;
  bool is_checked = false;
  for (const Subject& subject : comparison.subjects()) {
    if (!metric.applies_to(subject.topic)) {
      continue;
    }
    if (!glob_match(pattern, subject.name) && !glob_match(pattern + " at *", subject.name)) {
      others.push_back(subject.name);
      continue;
    }
    const Difference found = comparison.compare(subject, metric, 0);
    if (found.judgement == Judgement::only_after || found.judgement == Judgement::only_before) {
      obstacle = quote(subject.name) + " was measured only " +
                 (found.judgement == Judgement::only_after ? "after" : "before");
      continue;
    }
    is_checked = true;
    const double change = is_relative ? found.change() : found.after - found.before;
    if ((is_rise ? change : -change) > limit) {
      excesses.push_back({text, subject, found});
    }
  }
  if (is_checked) {
    return excesses;
  }
  if (obstacle.empty()) {
    obstacle = "nothing named " + quote(pattern) + " has a " + metric.name() +
               nearest_hint(pattern, others);
  }
  return fail(ErrorCode::not_found, "cannot check " + quote(text) + ": " + obstacle);
}

}  // namespace ringtail::analysis
