#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "apps/analysis/stats/stats.hpp"
#include "apps/analysis/text/escape.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::uint64_t kLongestBar = 40;

std::string byte_count_text(std::uint64_t bytes) {
  auto amount = static_cast<double>(bytes);
  const char* unit = nullptr;
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (amount >= 1024) {
      amount /= 1024;
      unit = larger;
    }
  }
  return unit == nullptr ? fmt::format("{} B", bytes) : fmt::format("{:.1f} {}", amount, unit);
}

std::string rate_text(double rate) {
  return rate < 100 ? fmt::format("{:.1f}", rate)
                    : grouped(static_cast<std::uint64_t>(std::min(std::round(rate), 1e18)));
}

/// Every column but the last is aligned to the right, so the last may be of any length.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> heading) { add(std::move(heading)); }

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }

  /// `count` is how many rows there would be without a limit.
  void print(TextBuffer& out, std::size_t count = 0) const {
    if (rows_.size() == 1) {
      return;
    }
    std::vector<std::size_t> widths(rows_[0].size());
    for (const auto& row : rows_) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        widths[column] = std::max(widths[column], row[column].size());
      }
    }
    out << '\n';
    for (const auto& row : rows_) {
      for (std::size_t column = 0; column + 1 < row.size(); ++column) {
        out << std::string(widths[column] + 2 - row[column].size(), ' ') << row[column];
      }
      append_printable(out << (row.back().empty() ? "" : "  "), row.back());
      out << '\n';
    }
    if (count >= rows_.size()) {
      out << "  and " << grouped(count - rows_.size() + 1) << " more; --top 0 shows all\n";
    }
  }

 private:
  std::vector<std::vector<std::string>> rows_;
};

class StatsPrinter {
 public:
  StatsPrinter(TextBuffer& out, Model& model, const Statistics& statistics,
               const StatsOptions& options)
      : out_(out),
        model_(model),
        statistics_(statistics),
        options_(options),
        names_hosts_(model.threads.has_several_hosts()) {}

  void print(const Source& source) {
    print_summary(source);
    print_tallies("Event", statistics_.by_event, [](const std::string& name) { return name; });
    if (std::ranges::any_of(statistics_.by_process, [&](const auto& row) {
          return names_hosts_ || row.subject->pid != kUnknownId;
        })) {
      print_tallies("Process", statistics_.by_process, [&](auto* each) { return label(*each); });
    }
    const bool has_threads = std::ranges::any_of(
        statistics_.by_thread, [](const auto& row) { return row.subject->tid != kUnknownId; });
    print_tallies(has_threads ? "Thread" : "Stream", statistics_.by_thread,
                  [&](auto* each) { return label(*each); });
    print_spans(SpanKind::span, "Span");
    print_spans(SpanKind::function, "Function");
    print_spans(SpanKind::system_call, "System call");
    for (const auto& [process, heap] : first_rows(statistics_.heaps)) {
      print_heap(*process, *heap, source);
    }
    for (const auto& [field, histogram] : statistics_.histograms) {
      print_histogram(field, histogram);
    }
  }

 private:
  template <class Row>
  std::span<const Row> first_rows(const std::vector<Row>& rows) const {
    return {rows.data(), options_.shown(rows.size())};
  }

  std::string label(const Process& process) const {
    return process.label() + (names_hosts_ ? " on " + process.host : "");
  }

  std::string label(const Thread& thread) const {
    const Process& process = *thread.process;
    const bool is_evident =
        statistics_.by_process.size() == 1 || (process.pid == kUnknownId && !names_hosts_);
    return thread.label() + (is_evident ? "" : " of " + label(process));
  }

  void print_summary(const Source& source) {
    const Tally& total = statistics_.total;
    out_ << fmt::format("Events   {} ({})", grouped(total.events), byte_count_text(total.bytes()));
    if (total.events > 0) {
      out_ << fmt::format(" in {}, {} per second\nFrom     {}\nTo       {}",
                          duration_text(statistics_.duration()), rate_text(statistics_.rate(total)),
                          date_text(statistics_.extent.begin), date_text(statistics_.extent.end));
    }
    const std::string lost = source.loss_text();
    out_ << "\nLost     " << (lost.empty() ? "nothing" : lost) << '\n';
    if (source.damage_count > 0) {
      out_ << "Damaged  in " << counted(source.damage_count, "place") << '\n';
    }
  }

  template <class Subject, class Label>
  void print_tallies(const char* title, const std::vector<TallyOf<Subject>>& rows, Label label_of) {
    TextTable table({"Count", "Per second", "Bytes", title});
    for (const auto& [subject, tally] : first_rows(rows)) {
      table.add({grouped(tally.events), rate_text(statistics_.rate(tally)),
                 byte_count_text(tally.bytes()), label_of(subject)});
    }
    table.print(out_, rows.size());
  }

  static std::string remarks_on(const SpanStatistics& row) {
    std::vector<std::string> remarks;
    for (const auto& [count, remark] : {std::pair(row.unfinished, " more without an end"),
                                        std::pair(row.unmatched, " more without a beginning"),
                                        std::pair(row.overlapping_loss, " during a loss")}) {
      if (count > 0) {
        remarks.push_back(grouped(count) + remark);
      }
    }
    return remarks.empty() ? "" : fmt::format(" ({})", fmt::join(remarks, ", "));
  }

  void print_spans(SpanKind kind, const std::string& title) {
    TextTable table({"Count", "Total", "p50", "p99", "Max", title});
    TextTable slowest({"Slowest", "Began", title});
    std::size_t count = 0;
    for (const SpanStatistics& row : statistics_.by_span) {
      const SpanName& name = row.name;
      if (name.kind != kind) {
        continue;
      }
      if (++count; options_.shown(count) < count) {
        continue;
      }
      const Durations& times = row.durations;
      const auto text = [&](std::uint64_t time) {
        return times.count() == 0 ? "-" : duration_text(time);
      };
      table.add({grouped(times.count()), text(times.total()), text(times.percentile(50)),
                 text(times.percentile(99)), text(times.most()), name.text + remarks_on(row)});
      for (const Span& span : row.slowest) {
        const std::string fields = model_.opening_fields(span);
        slowest.add({duration_text(span.duration()), time_of_day_text(span.begin),
                     name.text + (fields.empty() ? "" : " { " + fields + " }") + " in " +
                         label(*span.thread) + (span.overlaps_loss ? ", during a loss" : "")});
      }
    }
    table.print(out_, count);
    slowest.print(out_);
  }

  void print_heap(const Process& process, const Heap& heap, const Source& source) {
    append_printable(out_ << "\nHeap of ", label(process));
    out_ << fmt::format("\n  Allocated    {} in {}\n  Peak         {} at {}\n",
                        byte_count_text(heap.allocated_bytes), counted(heap.allocations, "block"),
                        byte_count_text(heap.peak_bytes), time_of_day_text(heap.peak_time))
         << fmt::format("  Never freed  {} in {}\n", byte_count_text(heap.live_bytes),
                        counted(heap.live_blocks(), "block"));
    if (heap.unknown_frees > 0) {
      out_ << "  Not counted  " << counted(heap.unknown_frees, "freed block")
           << " whose allocation is not in the trace\n";
    }
    if (!source.loss_text().empty()) {
      out_ << (source.loss.description().empty() ? "  Events may be missing" : "  Events were lost")
           << ", so these figures may be too high or too low.\n";
    }
    const std::vector<Unfreed> groups = heap.unfreed(process, model_.symbols);
    TextTable table({"Never freed", "Blocks", "Oldest", "Origin"});
    for (const Unfreed& group : first_rows(groups)) {
      table.add({byte_count_text(group.bytes), grouped(group.blocks),
                 time_of_day_text(group.first_time), group.origin});
    }
    table.print(out_, groups.size());
  }

  void print_histogram(const std::string& field, const Histogram& histogram) {
    append_printable(out_ << "\nHistogram of ", field);
    out_ << ": " << counted(histogram.count, "value");
    if (histogram.count > 0) {
      out_ << fmt::format(", least {}, mean {:.6g}, most {}", histogram.text(histogram.least),
                          histogram.sum / static_cast<Histogram::Number>(histogram.count),
                          histogram.text(histogram.most));
    }
    if (histogram.not_finite > 0) {
      out_ << "; " << grouped(histogram.not_finite) << " more that are not finite";
    }
    out_ << '\n';
    const std::vector<Histogram::Bucket> buckets = histogram.buckets();
    std::uint64_t tallest = 1;
    for (const Histogram::Bucket& bucket : buckets) {
      tallest = std::max(tallest, bucket.count);
    }
    TextTable table({"From", "Below", "Count", ""});
    for (const Histogram::Bucket& bucket : buckets) {
      table.add({histogram.text(bucket.from), histogram.text(bucket.to), grouped(bucket.count),
                 std::string((bucket.count * kLongestBar + tallest - 1) / tallest, '#')});
    }
    table.print(out_);
  }

  TextBuffer& out_;
  Model& model_;
  const Statistics& statistics_;
  const StatsOptions& options_;
  bool names_hosts_;
};

}  // namespace

void append_stats_text(TextBuffer& out, Model& model, const Statistics& statistics,
                       const StatsOptions& options) {
  StatsPrinter(out, model, statistics, options).print(model.source);
}

}  // namespace ringtail::analysis
