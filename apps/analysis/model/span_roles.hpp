#pragma once

// What the events of each class do to spans, and what the spans are called.

#include <map>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/span.hpp"
#include "apps/analysis/model/symbols.hpp"

namespace ringtail::analysis {

/// An end is paired in one way, and a beginning in any way that an end of its name may be: one
/// trace can have programs that record the same name differently.
struct SpanRole {
  enum class Edge : std::uint8_t { none, begin, end };
  Edge edge = Edge::none;
  SpanKind kind = SpanKind::span;
  /// By the end's `duration`, which gives the time of the beginning.
  bool pairs_by_time = false;
  bool pairs_by_id = false;
  /// With the innermost beginning of that name on the thread.
  bool pairs_by_name = false;
  /// Whether it is a piece of work for the request `id`.
  bool is_piece = false;
  /// Whether a pattern matches the event at either end.
  bool is_named = false;
  /// Of USDT probes or a probed function. Such spans need not nest.
  bool is_of_probes = false;
  /// Whether its thread is exiting. It need not have an edge.
  bool ends_thread = false;
  /// An index into `SpanRoles::names()`. A function is named by `address`, which an exit may lack.
  std::uint32_t name = 0;
  const reader::Field* address = nullptr;
  const reader::Field* duration = nullptr;
  const reader::Field* id = nullptr;

  bool has_edge() const { return edge != Edge::none; }
};

class SpanRoles {
 public:
  SpanRoles(Source& source, Symbols& symbols) : source_(source), symbols_(symbols) {}

  SpanRole of(const reader::EventClass& type);
  /// Whether the traces can have a span that the patterns choose.
  bool has_named_span();

  const std::vector<SpanName>& names() const { return names_; }
  std::uint32_t function_name(const Process& process, std::uint64_t address, Time time);

 private:
  /// What there is among the classes of one name.
  struct Variants {
    bool with_duration = false;
    bool with_id = false;
    bool without_id = false;
    bool with_neither = false;
  };
  struct KnownFunction {
    std::uint32_t name = 0;
    reader::TimeRange holds{1, 0};
  };

  /// Nothing if no class has any of the names.
  std::optional<Variants> variants_of(const std::vector<std::string>& names);
  std::uint32_t intern(SpanKind kind, std::string_view text);

  Source& source_;
  Symbols& symbols_;
  std::vector<SpanName> names_;
  std::map<SpanName, std::uint32_t> name_indexes_;
  /// By process, then by address.
  std::vector<std::unordered_map<std::uint64_t, KnownFunction>> functions_;
  std::map<std::string_view, Variants> variants_;
  std::size_t classes_seen_ = 0;
};

/// The payload of `type` if that is one field with this name; else null.
const reader::Field* sole_field(const reader::EventClass& type, std::string_view name);

}  // namespace ringtail::analysis
