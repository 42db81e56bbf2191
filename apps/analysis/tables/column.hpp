#pragma once

// The columns of SQL tables, and the names that tables and columns may have.

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "protocol/ctf/reader/type.hpp"

namespace ringtail::analysis {

/// What a column, or the innermost of its lists, is made of.
enum class Storage : std::uint8_t { int64, uint64, decimal, float32, float64, text, text_map };

/// Says which values there can be, so that merged types get the least storage that is exact.
struct ColumnType {
  /// Lakes store these bits.
  enum : std::uint8_t {
    kInteger = 1,
    kNegative = 2,
    kBeyondDouble = 4,
    kBeyondInt64 = 8,
    kFloat = 16,
    kDouble = 32,
    kText = 64,
    kTextMap = 128,
  };

  std::uint8_t holds = kText;
  /// How many lists are around the values.
  std::uint8_t depth = 0;

  static ColumnType of(const reader::Type& type);
  void merge(const ColumnType& other);
  Storage storage() const;
  bool is_stored_as(const ColumnType& other) const {
    return depth == other.depth && storage() == other.storage();
  }
};

inline constexpr ColumnType kIntegerColumn{ColumnType::kInteger | ColumnType::kNegative |
                                           ColumnType::kBeyondDouble};
inline constexpr ColumnType kUnsignedColumn{ColumnType::kInteger | ColumnType::kBeyondDouble |
                                            ColumnType::kBeyondInt64};
inline constexpr ColumnType kTextColumn{ColumnType::kText};
inline constexpr ColumnType kTextListColumn{ColumnType::kText, 1};
inline constexpr ColumnType kTextMapColumn{ColumnType::kTextMap};

struct Column {
  std::string name;
  ColumnType type;
  /// If it has the values of one of an event's own fields, that field's printable name.
  std::string field;
  /// Unlike the name, this is the same in every trace. Empty if the name always is.
  std::string origin;
};

std::string lower_case(std::string_view text);

/// Hands out names that differ in more than case, which SQL ignores even in quotes.
class UniqueNames {
 public:
  UniqueNames() = default;
  UniqueNames(std::initializer_list<std::string> reserved) : taken_(reserved) {}
  /// For tables, of which some are not of an event.
  static UniqueNames of_tables();

  /// `wanted` as printable text, with as many of `prefix` as it needs.
  std::string take(std::string_view wanted, std::string_view prefix);

 private:
  std::set<std::string> taken_;
};

}  // namespace ringtail::analysis
