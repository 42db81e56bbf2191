#include "apps/analysis/view/tail.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "apps/analysis/export/event_json.hpp"
#include "apps/analysis/text/buffered_writer.hpp"
#include "apps/analysis/view/event_text.hpp"

namespace ringtail::analysis {
namespace {

constexpr int kPollMs = 40;
/// How long a line waits for earlier events whose writers were preempted before they committed.
constexpr Time kHoldBackNs = 40'000'000;

class Tail {
 public:
  Tail(const TailOptions& options, BufferedWriter& output, Source::Warn warn)
      : options_(options),
        output_(output),
        warn_(std::move(warn)),
        style_{wants_colour(options.colour, output.is_terminal()),
               output.is_terminal() || options.colour == Colour::always},
        times_(style_) {}

  Result<> take(const Followed& followed) {
    RINGTAIL_LET(traces, open(followed));
    RINGTAIL_LET(selection, Selection::create(options_.patterns, options_.filter));
    EventText text(style_);
    EventJson json;
    reader::TraceReader events(
        *traces, {},
        {.gap =
             [&](const reader::Gap& gap) {
               hold(gap.begin, gap_line(gap, wants_colour(options_.colour, colours_errors_)), true);
             },
         .damage = [&](const reader::Damage& found) { warn_(found.path + ": " + found.reason); }});
    TextBuffer line;
    while (const reader::Event* event =
               events.next([&](const reader::Event& met) { return selection.admits(met); })) {
      line.clear();
      options_.as_json ? json.append(line, *event) : text.append_untimed(line, *event);
      hold(event->time, std::string(line.view()), false);
    }
    return {};
  }

  void print_until(Time time) {
    std::ranges::sort(held_, {}, [](const Line& line) { return std::pair(line.time, line.order); });
    const auto end = std::ranges::upper_bound(held_, time, {}, &Line::time);
    for (auto line = held_.begin(); line != end && output_.keep_going(); ++line) {
      if (line->is_gap) {
        output_.flush();
        std::fputs(line->text.c_str(), stderr);
        continue;
      }
      if (!options_.as_json) {
        times_.append(output_.text, line->time);
      }
      output_.text << line->text;
    }
    held_.erase(held_.begin(), end);
    output_.flush();
  }

 private:
  struct Line {
    Time time = 0;
    std::uint64_t order = 0;
    std::string text;
    bool is_gap = false;
  };

  void hold(Time time, std::string text, bool is_gap) {
    held_.push_back({time, ++lines_, std::move(text), is_gap});
  }

  Result<std::unique_ptr<reader::TraceSet>> open(const Followed& followed) {
    std::map<std::string, std::shared_ptr<reader::Metadata>> known = std::exchange(metadata_, {});
    auto traces = std::make_unique<reader::TraceSet>();
    for (const FollowedTrace& trace : followed.traces) {
      std::shared_ptr<reader::Metadata>& metadata = metadata_[trace.path] = known[trace.path];
      if (!trace.metadata.empty() || !metadata) {
        RINGTAIL_LET(parsed, reader::parse_metadata(trace.metadata));
        metadata = std::move(parsed);
      }
      std::vector<reader::StreamFile> streams;
      streams.reserve(trace.streams.size());
      for (const FollowedStream& stream : trace.streams) {
        streams.push_back({.path = trace.path + "/" + stream.name,
                           .size = stream.packets.size(),
                           .memory = stream.packets.data()});
      }
      traces->add(metadata, std::move(streams));
    }
    return traces;
  }

  const TailOptions& options_;
  BufferedWriter& output_;
  Source::Warn warn_;
  TextStyle style_;
  bool colours_errors_ = ::isatty(STDERR_FILENO) == 1;
  LineTimes times_;
  /// Of the traces in the last answer, by path.
  std::map<std::string, std::shared_ptr<reader::Metadata>> metadata_;
  std::vector<Line> held_;
  std::uint64_t lines_ = 0;
};

/// False as soon as standard output is a pipe that nobody reads.
bool pause_while_read() {
  pollfd output{.fd = STDOUT_FILENO};
  return ::poll(&output, 1, kPollMs) <= 0;
}

}  // namespace

Result<> tail(const TailOptions& options, const std::function<Result<Followed>()>& fetch,
              const Source::Warn& warn) {
  RINGTAIL_TRY(Selection::create(options.patterns, options.filter));
  Progress none;
  RINGTAIL_LET(output, BufferedWriter::open(std::nullopt, none));
  Tail lines(options, output, warn);
  for (bool goes_on = true; goes_on;) {
    const Result<Followed> followed = fetch();
    const Result<> taken = followed ? lines.take(*followed) : fail(followed.error());
    if (!taken || followed->ended) {
      lines.print_until(std::numeric_limits<Time>::max());
      RINGTAIL_TRY(taken);
    } else {
      lines.print_until(followed->complete_until - kHoldBackNs);
    }
    if (followed->missed != 0) {
      warn("tail fell behind and missed " + counted(followed->missed, "event") +
           "; the session's own counts are in `status`");
    }
    goes_on = !followed->ended && output.keep_going() && pause_while_read();
  }
  return output.finish();
}

}  // namespace ringtail::analysis
