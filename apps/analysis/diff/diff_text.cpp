#include <fmt/format.h>

#include <array>
#include <cmath>

#include "apps/analysis/diff/diff.hpp"
#include "apps/analysis/text/escape.hpp"
#include "apps/analysis/text/text_table.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {
namespace {

std::string figure_text(const Metric& metric, double value) {
  switch (metric.kind) {
    case Metric::Kind::percentile:
      return duration_text(static_cast<std::uint64_t>(std::min(value, 1e19)));
    case Metric::Kind::rate:
      return rate_text(value) + "/s";
    default:
      return fmt::format("{:.6g}", value);
  }
}

std::string change_text(const Difference& difference) {
  return std::isfinite(difference.change()) ? fmt::format("{:+.1f}%", difference.change() * 100)
                                            : "from 0";
}

std::string judgement_text(const Difference& difference) {
  if (difference.judgement != Judgement::changed) {
    constexpr std::array kWords{"", "new", "gone", "uncertain", "noise"};
    return kWords[static_cast<std::size_t>(difference.judgement)];
  }
  const bool rose = difference.after > difference.before;
  if (difference.metric.kind == Metric::Kind::percentile) {
    return rose ? "SLOWER" : "FASTER";
  }
  return rose ? "HIGHER" : "LOWER";
}

void print_topic(TextBuffer& out, const DiffResult& result, Topic topic, const char* title) {
  const auto [rows, count] = result.rows_of(topic);
  TextTable table({"", "Before", "After", "Change", "", title});
  std::size_t lines = 0;
  for (const ComparedSubject* row : rows) {
    for (const Difference& each : row->differences) {
      const bool has_before = each.judgement != Judgement::only_after;
      const bool has_after = each.judgement != Judgement::only_before;
      table.add({each.metric.name(), has_before ? figure_text(each.metric, each.before) : "-",
                 has_after ? figure_text(each.metric, each.after) : "-",
                 has_before && has_after ? change_text(each) : "-", judgement_text(each),
                 &each != row->differences.data()
                     ? row->subject.name
                     : fmt::format("{} ({} before, {} after)", row->subject.name,
                                   grouped(row->count_before), grouped(row->count_after))});
      ++lines;
    }
  }
  table.print(out, lines + count - rows.size());
}

void print_causes(TextBuffer& out, const DiffResult& result) {
  constexpr std::size_t kMostOfOne = 5;
  TextTable table({"Before", "After", "Change", "Cause"});
  const auto add = [&](const Subject* subject) {
    const std::vector<CauseChange> changes = result.causes_of(subject);
    for (const CauseChange& each : std::span(changes).first(std::min(changes.size(), kMostOfOne))) {
      if (each.size() >= changes.front().size() / 20) {
        table.add({duration_text(each.before), duration_text(each.after),
                   (each.after > each.before ? "+" : "-") + duration_text(each.size()),
                   each.cause.text +
                       (subject != nullptr ? ", for each " + subject->name : ", in all threads")});
      }
    }
  };
  add(nullptr);
  for (const Topic topic : {Topic::spans, Topic::functions, Topic::system_calls}) {
    for (const ComparedSubject* row : result.rows_of(topic).first) {
      if (row->judgement != Judgement::within_noise) {
        add(&row->subject);
      }
    }
  }
  table.print(out);
}

void print_excess(TextBuffer& out, const Excess& excess) {
  const Difference& found = excess.difference;
  const char* remark = found.judgement == Judgement::uncertain
                           ? ", and the traces cannot show that this is noise"
                           : "";
  append_printable(out, fmt::format("{} {}: the {} of {} went from {} to {} ({}){}",
                                    excess.fails() ? "FAILED" : "Passed", quote(excess.condition),
                                    found.metric.name(), excess.subject.name,
                                    figure_text(found.metric, found.before),
                                    figure_text(found.metric, found.after), change_text(found),
                                    excess.fails() ? remark : ", but that is within noise"));
  out << '\n';
}

}  // namespace

void append_diff_text(TextBuffer& out, const DiffResult& result) {
  for (const auto& [title, summary] : {std::pair("Before", &result.comparison.before),
                                       std::pair("After", &result.comparison.after)}) {
    out << fmt::format("{:8} {} in {}\n", title, counted(summary->events, "event"),
                       duration_text(summary->duration));
  }
  out << fmt::format(
      "Noise    a change of up to {:g}%, or one that chance gives at least once in {:g} times\n",
      result.options.noise * 100, 1 / kSignificance);
  print_topic(out, result, Topic::spans, "Span");
  print_topic(out, result, Topic::functions, "Function");
  print_topic(out, result, Topic::system_calls, "System call");
  print_causes(out, result);
  print_topic(out, result, Topic::rates, "Event or span");
  print_topic(out, result, Topic::counters, "Counter");
  if (!result.options.conditions.empty()) {
    out << '\n';
    for (const Excess& excess : result.excesses) {
      print_excess(out, excess);
    }
    out << (result.has_failed() ? "" : "No stated regression was found.\n");
  }
}

}  // namespace ringtail::analysis
