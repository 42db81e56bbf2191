#pragma once

// The ids that are in use: which spans are open with each, and which threads work for it.

#include <unordered_map>
#include <vector>

#include "apps/analysis/model/span.hpp"

namespace ringtail::analysis {

struct RequestId {
  /// Null for an id that is the same in all processes.
  const Process* process = nullptr;
  std::uint64_t number = 0;

  static RequestId of(const reader::Value& id, const Thread& thread);
  std::uint64_t hash() const;
  bool operator==(const RequestId&) const = default;
};

/// Spans of several names may be open with one id, such as a client's and its server's. A piece of
/// work counts for each of them.
class Requests {
 public:
  /// Pieces beyond these limits are counted but not listed.
  static constexpr std::size_t kMostPiecesOfOne = 256;
  static constexpr std::size_t kMostPieces = 1'000'000;

  struct InUse;
  /// What an open request or piece holds.
  struct Claim {
    InUse* use = nullptr;
    /// For a request, the id's totals before it began.
    std::uint64_t busy_before = 0;
    /// For a piece, that is its place among the id's pieces.
    std::uint64_t pieces_before = 0;
  };
  struct InUse {
    RequestId id;
    std::uint64_t flow = 0;
    Time since = 0;
    /// The name and the slot of each open request.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> open;
    std::uint64_t piece_count = 0;
    std::vector<Piece> pieces;
    /// How many pieces are open, and for how long any was until `counted_until`.
    std::uint64_t working = 0;
    std::uint64_t busy = 0;
    Time counted_until = 0;
    bool lacks_an_end = false;
  };

  /// The slot of the open request with this name and id.
  std::optional<std::uint32_t> find(const RequestId& id, std::uint32_t name) const;

  Claim begin_request(const RequestId& id, const Span& span);
  /// Nothing if it has no pieces, or one whose end was never seen.
  std::optional<Work> work_for(const Claim& claim, const Span& span);
  void end_request(const Claim& claim, const Span& span);

  Claim begin_piece(const RequestId& id, const Span& span);
  void end_piece(const Claim& claim, const Span& span);

  /// Whether a span of this name has been seen to take an id that an earlier one had.
  bool reuses_ids(std::uint32_t name) const { return name < reuses_.size() && reuses_[name]; }

 private:
  static constexpr std::size_t kRememberedIds = 65536;

  InUse& use(const RequestId& id, Time time);
  void release_if_idle(const InUse& use);
  void remember(const RequestId& id, std::uint32_t name);

  struct Hash {
    std::size_t operator()(const RequestId& id) const { return id.hash(); }
  };
  std::unordered_map<RequestId, InUse, Hash> in_use_;
  std::uint64_t flows_ = 0;
  std::size_t listed_pieces_ = 0;
  /// Hashes of recent names and ids, each at a place of its own choosing.
  std::vector<std::uint64_t> recent_;
  std::vector<bool> reuses_;
};

}  // namespace ringtail::analysis
