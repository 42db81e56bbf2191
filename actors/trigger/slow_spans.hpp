#pragma once

#include <boost/container_hash/hash.hpp>
#include <unordered_map>

#include "protocol/session/triggers.hpp"

namespace ringtail::actors {

/// The beginning or the end of a span.
struct SpanEdge {
  struct Key {
    /// Stands for the span's name and kind.
    std::uint64_t span = 0;
    /// 0 for an id that is the same in every process.
    std::uint64_t process = 0;
    /// A request's id, or the time at which a scoped span began.
    std::uint64_t id = 0;
    bool operator==(const Key&) const = default;
  };
  /// A `timed_end` knows when it began, and counts without its beginning.
  enum class Kind : std::uint8_t { beginning, end, timed_end };

  Kind kind = Kind::beginning;
  Key key;
  std::uint64_t time = 0;
  std::vector<CapturedValue> captures;
};

struct SlowSpan {
  std::uint64_t span = 0;
  std::uint64_t ended = 0;
  std::uint64_t duration = 0;
  /// The beginning's, or else the end's.
  std::vector<CapturedValue> captures;
};

/// Pairs edges, and finds the spans that are longer than a threshold, in bounded memory.
class SlowSpans {
 public:
  static constexpr std::size_t kMostOpen = 1 << 18;

  explicit SlowSpans(std::uint64_t threshold) : threshold_(threshold) {}

  /// In any order.
  void add(SpanEdge edge) { arrived_.push_back(std::move(edge)); }
  /// Edges are missing, so an id that can be used again might be paired with a later span's end.
  void note_loss() { has_lost_ = true; }
  /// Every edge up to `time` has been added, since rings are read one after the other.
  std::vector<SlowSpan> take_until(std::uint64_t time);
  /// Whether more than `kMostOpen` were open, so that the oldest had to go.
  bool has_forgotten() const { return has_forgotten_; }

 private:
  struct Hash {
    std::size_t operator()(const SpanEdge::Key& key) const {
      return boost::hash_value(std::tie(key.span, key.process, key.id));
    }
  };
  struct Open {
    std::uint64_t time = 0;
    std::vector<CapturedValue> captures;
  };

  void begin(SpanEdge edge);
  std::optional<SlowSpan> end(SpanEdge edge);

  std::uint64_t threshold_;
  std::vector<SpanEdge> arrived_;
  std::unordered_map<SpanEdge::Key, Open, Hash> open_;
  bool has_lost_ = false;
  bool has_forgotten_ = false;
};

}  // namespace ringtail::actors
