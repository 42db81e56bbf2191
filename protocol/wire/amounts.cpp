#include "protocol/wire/amounts.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace ringtail {
namespace {

__extension__ using Wide = unsigned __int128;

/// Stands for anything larger, and leaves room to multiply it by ten or to add two.
constexpr Wide kHugeAmount = Wide{1} << 120;

struct Unit {
  /// In lower case, each between spaces.
  std::string_view names;
  std::uint64_t factor;
};

constexpr auto kSizeUnits = std::to_array<Unit>({{" b byte bytes ", 1},
                                                 {" k kb ki kib ", 1ULL << 10},
                                                 {" m mb mi mib ", 1ULL << 20},
                                                 {" g gb gi gib ", 1ULL << 30},
                                                 {" t tb ti tib ", 1ULL << 40}});

constexpr std::uint64_t kSecondFactor = 1'000'000'000;
constexpr auto kTimeUnits = std::to_array<Unit>({
    {" ns nsec nanosecond nanoseconds ", 1},
    {" us \u00b5s \u03bcs usec microsecond microseconds ", 1000},
    {" ms msec millisecond milliseconds ", 1'000'000},
    {" s sec secs second seconds ", kSecondFactor},
    {" m min mins minute minutes ", 60 * kSecondFactor},
    {" h hr hrs hour hours ", 3600 * kSecondFactor},
    {" d day days ", 86'400 * kSecondFactor},
    {" w week weeks ", 604'800 * kSecondFactor},
});

constexpr auto kSpaces =
    std::to_array<std::string_view>({" ", "\t", "\r", "\n", "\u00a0", "\u202f"});
constexpr std::string_view kDigitSet = "0123456789";

/// `digits` times ten to the power of `exponent`.
struct Decimal {
  Wide digits = 0;
  int exponent = 0;
};

/// A number and its unit, as they were typed.
struct Term {
  std::string_view number;
  std::string_view unit;
};

bool is_hexadecimal(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

/// Takes the first term off `text`.
Term take_term(std::string_view& text) {
  const auto take = [&](std::size_t size) {
    const std::string_view taken = text.substr(0, size);
    text = without_spaces_around(text.substr(taken.size()));
    return without_spaces_around(taken);
  };
  if (is_hexadecimal(text)) {
    return {take(text.find_first_not_of("0123456789abcdefABCDEF", 2)), take(text.size())};
  }
  std::size_t end = text.find_first_not_of("0123456789.,_'");
  if (end < text.size() && (text[end] == 'e' || text[end] == 'E')) {
    end = text.find_first_not_of("0123456789+-", end + 1);
  }
  return {take(end), take(text.find_first_of(kDigitSet))};
}

/// Whether `separator` parts `number` into thousands.
bool is_grouped_by(std::string_view number, char separator) {
  bool is_grouped = number.size() > 4 && number.size() % 4 != 0 && number.front() != '0';
  for (std::size_t at = 0; at < number.size(); ++at) {
    is_grouped &= (number.size() - at) % 4 == 0
                      ? number[at] == separator
                      : kDigitSet.find(number[at]) != std::string_view::npos;
  }
  return is_grouped;
}

std::optional<Decimal> read_decimal(std::string_view number) {
  Decimal value;
  if (is_hexadecimal(number)) {
    std::uint64_t whole = 0;
    const std::errc error = std::from_chars(number.begin() + 2, number.end(), whole, 16).ec;
    value.digits = error == std::errc() ? whole : kHugeAmount;
    return error == std::errc::invalid_argument ? std::nullopt : std::optional(value);
  }
  if (const std::size_t mark = number.find_first_of("eE"); mark != std::string_view::npos) {
    const std::string_view power =
        number.substr(mark + (number.substr(mark + 1).starts_with('+') ? 2 : 1));
    std::int16_t exponent = 0;
    const auto [end, error] = std::from_chars(power.begin(), power.end(), exponent);
    if (error != std::errc() || end != power.end()) {
      return std::nullopt;
    }
    value.exponent = exponent;
    number = number.substr(0, mark);
  }
  const std::string_view whole = number.substr(0, number.find('.'));
  const std::size_t first_mark = whole.find_first_not_of(kDigitSet);
  const std::size_t grouped =
      first_mark != std::string_view::npos && is_grouped_by(whole, whole[first_mark]) ? whole.size()
                                                                                      : 0;
  bool in_fraction = false;
  for (std::size_t at = 0; at < number.size(); ++at) {
    if (kDigitSet.find(number[at]) != std::string_view::npos) {
      value.digits =
          std::min(value.digits * 10 + static_cast<unsigned>(number[at] - '0'), kHugeAmount);
      value.exponent -= in_fraction ? 1 : 0;
    } else if (at >= grouped &&
               (std::exchange(in_fraction, true) || (number[at] != '.' && number[at] != ','))) {
      return std::nullopt;
    }
  }
  return number.find_first_of(kDigitSet) != std::string_view::npos ? std::optional(value)
                                                                   : std::nullopt;
}

/// Rounded down. `is_exact` is cleared if that loses anything.
Wide scaled(Decimal value, std::uint64_t factor, bool& is_exact) {
  if (value.digits >= kHugeAmount / factor) {
    return kHugeAmount;
  }
  Wide result = value.digits * factor;
  for (; value.exponent > 0; --value.exponent) {
    result = std::min(result * 10, kHugeAmount);
  }
  for (; value.exponent < 0; ++value.exponent) {
    is_exact &= result % 10 == 0;
    result /= 10;
  }
  return result;
}

std::optional<std::uint64_t> factor_of(std::string_view name, std::span<const Unit> units) {
  std::string spaced = " " + std::string(name) + " ";
  for (char& letter : spaced) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  for (const Unit& unit : units) {
    if (name.find(' ') == std::string_view::npos &&
        unit.names.find(spaced) != std::string_view::npos) {
      return unit.factor;
    }
  }
  return std::nullopt;
}

/// A kind of amount. Factors are multiples of its least unit.
struct Measure {
  std::span<const Unit> units;
  std::uint64_t bare = 1;
  std::uint64_t step = 1;
  std::uint64_t most = INT64_MAX;
  /// What an error says that a text is not.
  std::string description;

  bool is_time() const { return units.data() == kTimeUnits.data(); }
};

Failure bad_amount(std::string_view text, const std::string& fault) {
  return fail(ErrorCode::usage, quote(text) + " " + fault);
}

/// 1,500 is a fraction in some countries, and 1.500 is none in others. The point is taken for a
/// decimal one, and the comma for one of thousands, except where the other reading is as likely.
Result<> check_separator(std::string_view text, const Term& term, bool allows_fraction) {
  const char doubtful = allows_fraction ? ',' : '.';
  if (term.number.size() >= 8 || !is_grouped_by(term.number, doubtful)) {
    return {};
  }
  std::string plain(term.number);
  std::erase(plain, doubtful);
  return bad_amount(text, "is ambiguous: " + quote(std::string(1, doubtful)) +
                              " may mark thousands or a fraction; for thousands, write " + plain +
                              std::string(term.unit));
}

Result<std::uint64_t> parse_amount(std::string_view text, const Measure& measure) {
  std::string_view rest = without_spaces_around(text);
  if (rest.starts_with('-') && rest.find_first_of(kDigitSet) == 1) {
    return bad_amount(text, "is not " + measure.description + ": it is negative");
  }
  rest.remove_prefix(rest.starts_with('+') ? 1 : 0);
  Wide total = 0;
  bool is_exact = true;
  // Only a time has several terms, each with a smaller unit than the last.
  std::optional<std::uint64_t> last_factor;
  do {
    const Term term = take_term(rest);
    const std::optional<Decimal> number = read_decimal(term.number);
    const std::optional<std::uint64_t> factor =
        term.unit.empty() ? measure.bare : factor_of(term.unit, measure.units);
    if (!number || !factor || (term.unit.empty() && !rest.empty()) ||
        (last_factor && (!measure.is_time() || term.unit.empty() || *factor >= *last_factor))) {
      return bad_amount(text, "is not " + measure.description);
    }
    if (measure.is_time() && term.unit == "M") {
      return bad_amount(text, "is ambiguous: M may be minutes or months; write min, or d for days");
    }
    RINGTAIL_TRY(check_separator(text, term, *factor > measure.step));
    bool is_whole = true;
    total = std::min(total + scaled(*number, *factor, is_whole), kHugeAmount);
    // Sizes are printed as "1.1 MiB", and a part of a byte in that is of no account.
    is_exact &= is_whole || (!measure.is_time() && *factor > 1 && total > 0);
    last_factor = factor;
  } while (!rest.empty());
  if (total / measure.step > measure.most) {
    return bad_amount(text, "is too large");
  }
  if (!is_exact || total % measure.step != 0) {
    return bad_amount(text, "is not " + measure.description +
                                (measure.units.empty() ? "" : ": it is finer than can be set"));
  }
  return static_cast<std::uint64_t>(total / measure.step);
}

}  // namespace

std::string_view without_spaces_around(std::string_view text) {
  for (std::size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : kSpaces) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

Result<std::uint64_t> parse_whole_number(std::string_view text, std::uint64_t most) {
  return parse_amount(text, {.most = most, .description = "a whole number"});
}

Result<std::uint64_t> parse_size(std::string_view text) {
  return parse_amount(
      text, {.units = kSizeUnits, .description = "a size, such as 4096, 64k, 8MiB or 1.5G"});
}

Result<std::uint64_t> parse_duration(std::string_view text, std::chrono::nanoseconds bare,
                                     std::chrono::nanoseconds step) {
  Measure measure{kTimeUnits, static_cast<std::uint64_t>(bare.count()),
                  static_cast<std::uint64_t>(step.count())};
  std::string_view names = std::ranges::find(kTimeUnits, measure.bare, &Unit::factor)->names;
  names.remove_suffix(1);
  measure.description = "a time, such as 500 (" + std::string(names.substr(names.rfind(' ') + 1)) +
                        "), 20ms, 1.5s or 2min";
  return parse_amount(text, measure);
}

}  // namespace ringtail
