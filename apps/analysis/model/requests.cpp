#include "apps/analysis/model/requests.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {
namespace {

void count_busy_time(Requests::InUse& use, Time until) {
  use.busy += use.working > 0 ? elapsed(use.counted_until, until) : 0;
  use.counted_until = until;
}

}  // namespace

RequestId RequestId::of(const reader::Value& id, const Thread& thread) {
  if (id.type->is_string()) {
    return {thread.process, std::hash<std::string_view>()(id.text())};
  }
  return {is_global_id(id.integer()) ? nullptr : thread.process, id.integer()};
}

std::uint64_t RequestId::hash() const {
  std::size_t result = process != nullptr ? process->index + 1 : 0;
  boost::hash_combine(result, number);
  return result;
}

std::optional<std::uint32_t> Requests::find(const RequestId& id, std::uint32_t name) const {
  if (const auto found = in_use_.find(id); found != in_use_.end()) {
    for (const auto& [open_name, slot] : found->second.open) {
      if (open_name == name) {
        return slot;
      }
    }
  }
  return std::nullopt;
}

Requests::Claim Requests::begin_request(const RequestId& id, const Span& span) {
  if (id.process != nullptr) {
    remember(id, span.name);
  }
  InUse& used = use(id, span.begin);
  used.open.emplace_back(span.name, span.slot);
  return {&used, used.busy, used.piece_count - used.working};
}

std::optional<Work> Requests::work_for(const Claim& claim, const Span& span) {
  InUse& used = *claim.use;
  count_busy_time(used, span.end);
  if (used.piece_count == claim.pieces_before || used.lacks_an_end) {
    return std::nullopt;
  }
  return Work{used.piece_count - claim.pieces_before,
              span.duration() - std::min(span.duration(), used.busy - claim.busy_before),
              used.pieces};
}

void Requests::end_request(const Claim& claim, const Span& span) {
  std::erase(claim.use->open, std::pair(span.name, span.slot));
  release_if_idle(*claim.use);
}

Requests::Claim Requests::begin_piece(const RequestId& id, const Span& span) {
  InUse& used = use(id, span.begin);
  if (used.pieces.size() == used.piece_count && used.piece_count < kMostPiecesOfOne &&
      listed_pieces_ < kMostPieces) {
    used.pieces.push_back({span.thread, span.begin, reader::TimeRange().end});
    ++listed_pieces_;
  }
  ++used.working;
  return {.use = &used, .pieces_before = used.piece_count++};
}

void Requests::end_piece(const Claim& claim, const Span& span) {
  InUse& used = *claim.use;
  count_busy_time(used, span.end);
  --used.working;
  used.lacks_an_end = used.lacks_an_end || !span.is_measured();
  if (claim.pieces_before < used.pieces.size()) {
    used.pieces[claim.pieces_before].end = span.end;
    used.pieces[claim.pieces_before].nests = span.nests;
  }
  release_if_idle(used);
}

Requests::InUse& Requests::use(const RequestId& id, Time time) {
  InUse& used = in_use_[id];
  if (used.flow == 0) {
    used = {.id = id, .flow = ++flows_, .since = time};
  }
  count_busy_time(used, time);
  return used;
}

void Requests::release_if_idle(const InUse& use) {
  if (use.open.empty() && use.working == 0) {
    listed_pieces_ -= use.pieces.size();
    in_use_.erase(RequestId(use.id));
  }
}

void Requests::remember(const RequestId& id, std::uint32_t name) {
  recent_.resize(kRememberedIds);
  std::size_t hash = id.hash();
  boost::hash_combine(hash, name);
  if (std::exchange(recent_[hash % kRememberedIds], hash) == hash) {
    reuses_.resize(std::max<std::size_t>(reuses_.size(), name + 1));
    reuses_[name] = true;
  }
}

}  // namespace ringtail::analysis
