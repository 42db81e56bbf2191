#pragma once

// All that one pass of the model has told, kept so that any part of it can be found at once.

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "apps/analysis/model/legs.hpp"
#include "apps/analysis/model/stack_profile.hpp"
#include "apps/analysis/model/statistics.hpp"
#include "apps/analysis/ui/index/call_tree.hpp"
#include "apps/analysis/ui/index/lanes.hpp"
#include "apps/analysis/ui/index/shapes.hpp"

namespace ringtail::analysis::ui {

/// What rows are called and coloured by.
struct Name {
  std::string text;
  /// "span", "function", "system call", "event", "thread" for a run, or the name of a state.
  std::string_view kind;
  /// Of spans: its index in the model, in `Index::spans` and in `Index::courses`.
  std::uint32_t span_name = kNone;
  /// Of runs.
  const Task* task = nullptr;
};

/// How many events there were at each time, in bins that grow with the trace.
class EventRate {
 public:
  void add(Time time, std::uint64_t count) {
    while ((time >> shift_) >= static_cast<Time>(kBins)) [[unlikely]] {
      widen();
    }
    counts_[static_cast<std::size_t>(std::max<Time>(time, 0) >> shift_)] += count;
  }

  /// Later bins hold those of this length whole.
  Time bin_length() const { return Time{1} << shift_; }

  /// Nothing if those are finer than its own.
  std::optional<std::vector<std::uint64_t>> in(const Bins& bins) const;

 private:
  static constexpr std::size_t kBins = std::size_t{1} << 17;

  [[gnu::noinline]] void widen();

  unsigned shift_ = 10;
  std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>(kBins);
};

struct Loss {
  Time begin = 0;
  Time end = 0;
  LossTotals lost;
};

/// Its times are nanoseconds after `origin`. Any number of threads may read it at once.
struct Index {
  /// Farther times are taken for this, so that no sum of two overflows.
  static constexpr Time kFarthest = Time{1} << 60;

  /// `events_read` counts up meanwhile. The source must outlive the result.
  static Result<std::unique_ptr<Index>> read(Source& source,
                                             std::atomic<std::uint64_t>& events_read);

  explicit Index(Source& source);

  Time relative(Time time) const { return std::clamp(time, earliest_, latest_) - origin; }
  const Shape& shape_of(const Part& part) const { return shapes[part.table]; }
  /// The lane of the thread that a row is of; may be `kNone`.
  std::uint32_t owner_lane(const Shape& shape, Code owner) const;

  /// The first event of the whole trace, whatever range was chosen.
  Time origin = 0;
  /// As `Model::read` returns it.
  reader::TimeRange extent;
  SchedulerEvents recorded;

  Store store;
  /// By table.
  std::vector<Shape> shapes;
  std::vector<Name> names;
  Lanes lanes;
  /// Its labels are names.
  CallTree span_paths;
  EventRate rate;
  /// By their beginnings.
  std::vector<Loss> losses;

  /// As `stats` has them.
  std::map<std::string_view, Tally> events;
  std::vector<SpanStatistics> spans;
  std::vector<CoursesOfName> courses;

  /// Names are looked up on demand, so the model's stacks and symbols and what follows here change
  /// as they are read. Hold this for them.
  mutable std::mutex naming;
  mutable Model model;
  /// Its labels are indexes into `frames`.
  mutable CallTree stack_paths;
  mutable std::vector<std::pair<std::string, StackProfile::Kind>> frames;
  mutable std::map<std::pair<std::string, StackProfile::Kind>, std::uint32_t> frame_labels;

 private:
  Time earliest_ = 0;
  Time latest_ = 0;
};

}  // namespace ringtail::analysis::ui
