#include "shm/tracer/short_cuts.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>

#include "shm/tracer/rcu.hpp"

namespace ringtail::tracer {
namespace {

using ring::QuickPlan;
using ring::QuickStep;

static_assert(sizeof(Identity) + ring::QuickPrefix::kLongest <= sizeof(ThreadState));

/// The pieces after the run of identity that opens the record, if one does.
std::span<const Piece> after_prefix(const Target& target) {
  const bool has_prefix = !target.pieces.empty() && target.pieces.front().kind == Piece::identity;
  return std::span(target.pieces).subspan(has_prefix ? 1 : 0);
}

/// Their size, if `pieces` are just the first bytes of two words.
std::optional<std::uint16_t> size_as_words(std::span<const Piece> pieces) {
  const Piece run = pieces.empty() ? Piece{} : pieces.front();
  if (pieces.size() <= 1 && run.kind == Piece::staged && run.slot.offset == 0 &&
      run.size <= 2 * sizeof(std::uint64_t)) {
    return static_cast<std::uint16_t>(run.size);
  }
  return std::nullopt;
}

class StepList {
 public:
  /// False if a quick plan cannot record the piece.
  bool add(const Piece& piece) {
    return piece.kind == Piece::staged ? add_run(piece)
                                       : piece.kind == Piece::string && add_text(piece.slot);
  }

  std::span<const QuickStep> steps() const { return std::span(steps_).first(count_); }

 private:
  bool add_run(const Piece& run) {
    for (std::size_t done = 0; done < run.size; done += QuickStep::kLongestRun) {
      if (count_ == steps_.size()) {
        return false;
      }
      steps_[count_++] = {
          .run_at = static_cast<std::uint16_t>(run.slot.offset + done),
          .run_size = static_cast<std::uint8_t>(std::min(run.size - done, QuickStep::kLongestRun))};
    }
    return true;
  }

  bool add_text(const FieldSlot& slot) {
    const bool is_sized = slot.count_offset != FieldSlot::kNotStaged;
    const bool needs_step = count_ == 0 || steps_[count_ - 1].text_at != QuickStep::kNoText;
    if ((!is_sized && slot.fixed_count != FieldSlot::kUnbounded) ||
        (needs_step && count_ == steps_.size())) {
      return false;
    }
    count_ += needs_step ? 1 : 0;
    QuickStep& step = steps_[count_ - 1];
    step.text_at = static_cast<std::int16_t>(slot.offset);
    step.limit_at = is_sized ? slot.count_offset : slot.offset;
    step.no_limit = is_sized ? 0 : -1;
    return true;
  }

  std::array<QuickStep, QuickPlan::kMostSteps> steps_;
  std::size_t count_ = 0;
};

Route::Kind kind_of_route(const Target& target) {
  if (!target.filters.empty()) {
    return Route::guarded;
  }
  const bool is_words = size_as_words(after_prefix(target)).has_value();
  const bool has_prefix = after_prefix(target).size() < target.pieces.size();
  if (target.quick.is_usable()) {
    return !is_words ? Route::steps : has_prefix ? Route::identity_and_words : Route::words;
  }
  return is_words && !has_prefix && !target.buffer->writer().per_cpu() ? Route::words_per_thread
                                                                       : Route::general;
}

}  // namespace

WordsTest in_words(const RangeTest& test) {
  std::array<std::uint64_t, 2> masks{};
  if (std::endian::native != std::endian::little || test.size == 0 ||
      test.offset + std::size_t{test.size} > sizeof masks) {
    return {};
  }
  std::memcpy(reinterpret_cast<std::byte*>(masks.data()) + test.offset, &test.mask, test.size);
  const int spare_bits = 64 - 8 * test.size;
  return {.first_mask = masks[0],
          .second_mask = masks[1],
          .rotation = (spare_bits - 8 * test.offset) & 63,
          .low = test.low << spare_bits,
          .span = std::min(test.span, UINT64_MAX >> spare_bits) << spare_bits};
}

void plan_short_cuts(Target& target) {
  if (target.filters.size() == 1) {
    target.guard = target.filters.front().filter.guard();
    target.words_guard = in_words(target.guard);
  }
  const std::span<const Piece> fields = after_prefix(target);
  target.words_size = size_as_words(fields).value_or(0);
  const Piece prefix = fields.size() < target.pieces.size() ? target.pieces.front() : Piece{};
  StepList list;
  if (std::ranges::all_of(fields, [&](const Piece& piece) { return list.add(piece); })) {
    target.quick = {target.buffer->writer(),
                    target.header,
                    {identity_bytes() + prefix.slot.offset, prefix.size},
                    list.steps()};
  }
}

Route route_to(const Armed* armed) {
  if (armed != nullptr && armed->targets.size() == 1 && armed->probes.empty() &&
      quick_sections_hold()) {
    if (const Route::Kind kind = kind_of_route(armed->targets.front()); kind != Route::general) {
      return {kind, armed->targets.data()};
    }
  }
  return {Route::general, armed};
}

}  // namespace ringtail::tracer
