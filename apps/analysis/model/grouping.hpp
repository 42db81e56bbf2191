#pragma once

// The durations of spans for each value of a field.

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/durations.hpp"
#include "apps/analysis/model/heavy_keys.hpp"
#include "apps/analysis/model/span.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

struct Group {
  enum class Kind : char {
    /// `value` is in decimal.
    number,
    hexadecimal,
    text,
    /// The values that have no group of their own.
    merged,
    /// The spans that lack the field.
    missing,
  };
  Kind kind = Kind::text;
  std::string value;
  Durations durations;

  bool has_value() const { return kind != Kind::merged && kind != Kind::missing; }
};

/// Every group has all the spans with its value. If a name has too many values, the first pass
/// finds those with the most time and the most spans, and a second one counts them.
class Grouping {
 public:
  static constexpr std::size_t kMostValues = 4 * HeavyKeys::kShare;
  /// Longer text is cut, and told apart by a hash.
  static constexpr std::size_t kLongestValue = 256;

  explicit Grouping(std::string field) : field_(std::move(field)) {}

  /// Fails unless an event of some selected span has the field.
  static Result<> check_field(Source& source, const std::string& field);

  void began(const Span& span, const reader::Event& event);
  void ended(const Span& span, const reader::Event* event);

  /// After the first pass: whether another is needed, for which it then gets ready.
  bool prepare_second_pass();

  /// The most time first, and then `merged` and `missing`. Empty if no span has the field.
  std::vector<Group> take_groups(std::uint32_t name);

 private:
  struct Candidates {
    HeavyKeys by_time;
    HeavyKeys by_count;
  };
  /// Keys are a `Group::Kind` and then the value.
  struct OfName {
    std::unordered_map<std::string, Durations> values;
    Durations merged;
    Durations missing;
    /// In the place of `values`, once those were too many.
    std::optional<Candidates> candidates;
  };

  /// Empty if the event lacks the field.
  void read_key(const reader::Event& event, std::string& key);
  void add(OfName& spans, const std::string& key, std::uint64_t duration) const;

  std::string field_;
  PerClass<const reader::Field*> fields_;
  std::vector<std::string> key_by_slot_;
  std::string key_of_end_;
  TextBuffer text_;
  std::vector<OfName> by_name_;
  bool is_second_pass_ = false;
};

/// A field or, failing that, a context. `$ctx.NAME` is only a context. Null if there is neither.
const reader::Field* find_field(const reader::EventClass& type, std::string_view name);

}  // namespace ringtail::analysis
