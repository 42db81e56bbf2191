#pragma once

// The types of the fields in a trace.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ringtail::ctf {

enum class Kind : std::uint8_t { integer, real, string, structure, variant, array, sequence };

enum class ByteOrder : std::uint8_t { of_trace, little, big };

/// Values from `first` to `last`. Those of a signed type are sign-extended.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  bool contains(std::uint64_t value) const { return value - first <= last - first; }
  bool operator==(const Range&) const = default;
};

struct EnumLabel {
  std::string name;
  std::vector<Range> ranges;

  bool contains(std::uint64_t value) const {
    for (const Range& range : ranges) {
      if (range.contains(value)) {
        return true;
      }
    }
    return false;
  }
};

/// The tag values that select one member of a variant.
struct Choice {
  Range tags;
  std::size_t member = 0;
  bool operator==(const Choice&) const = default;
};

inline constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

/// Writers put an underscore before a name so that it cannot be a keyword.
inline std::string_view without_underscore(std::string_view name) {
  return name.substr(name.starts_with('_') ? 1 : 0);
}

/// One use of a type: aliases are expanded, so that each use has its own name and slots.
struct Type {
  Kind kind = Kind::structure;
  ByteOrder order = ByteOrder::of_trace;
  std::uint8_t bits = 0;
  std::uint8_t base = 10;
  bool is_signed = false;
  /// An integer that holds a character, or an array or sequence of such bytes.
  bool is_text = false;
  /// The metadata gives it by a name, such as uint32_t, and not in full.
  bool is_alias = false;
  /// In bits, from the start of the packet.
  std::uint32_t alignment = 1;

  // The reader works these out, and `choices` too.
  /// In an event header: the integer gives the event's class, or the low bits of its time.
  bool is_event_id = false;
  bool is_time = false;
  /// Where decoding keeps this integer, if it is a later field's length or tag.
  std::uint32_t slot = kNoSlot;
  /// Where a sequence finds its length and a variant its tag.
  std::uint32_t source_slot = kNoSlot;

  std::uint64_t length = 0;
  std::string declared_name;
  /// The path of the length or tag, or the name of the clock that an integer is mapped to.
  std::string reference;
  /// Set for an enumeration.
  std::shared_ptr<const std::vector<EnumLabel>> labels;
  /// An array or sequence has one member, its element.
  std::vector<Type> members;
  std::vector<Choice> choices;

  /// For a structure or a variant.
  void add_member(std::string member_name, Type member) {
    alignment = kind == Kind::structure ? std::max(alignment, member.alignment) : alignment;
    member.declared_name = std::move(member_name);
    members.push_back(std::move(member));
  }

  /// Enumerations are equal only if they share their labels.
  bool operator==(const Type&) const = default;

  std::string_view name() const { return without_underscore(declared_name); }
  const Type& element() const { return members.front(); }
  bool is_number() const { return kind == Kind::integer || kind == Kind::real; }
  bool is_list() const { return (kind == Kind::array || kind == Kind::sequence) && !is_text; }
  bool is_string() const { return kind == Kind::string || (is_text && kind != Kind::integer); }
};

/// An array or a sequence, still without its length.
inline Type list_of(Kind kind, Type element) {
  Type list{.kind = kind,
            .is_text = element.kind == Kind::integer && element.is_text && element.bits == 8 &&
                       element.alignment == 8,
            .alignment = element.alignment};
  list.members.push_back(std::move(element));
  return list;
}

}  // namespace ringtail::ctf
