#pragma once

// What --usdt and --call take: [PATH:]PROVIDER:PROBE and PATH:FUNCTION, each with an optional list
// of fields such as (sql=str(arg0), rows=arg1).

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/rules/rule.hpp"

namespace ringtail {

inline constexpr std::size_t kMaxProbeFields = 32;
inline constexpr std::size_t kMaxProbeTexts = 6;
inline constexpr std::uint32_t kMaxProbeText = 4096;
inline constexpr std::size_t kMaxProbedFiles = 1024;
inline constexpr std::string_view kReturnField = "ret";

struct ProbeField {
  enum class Form : std::uint8_t { as_stated, signed_integer, unsigned_integer, hex, text };
  /// As `argument`, it is what a function returns.
  static constexpr std::uint32_t kReturned = ~std::uint32_t{0};

  std::string name;
  std::uint32_t argument = 0;
  Form form = Form::as_stated;
  /// The bytes of an integer, or the most of a text.
  std::uint32_t size = 0;
  /// The argument that counts a text's bytes, if no zero byte need end it.
  std::optional<std::uint32_t> length_argument;
  bool operator==(const ProbeField&) const = default;
};

struct ProbeSpec {
  /// Empty for every file of the traced processes. Without a slash, it is the name of one of them.
  std::string path;
  /// A pattern for PROVIDER:PROBE, or for a function.
  std::string name;
  /// Nothing if there is no list.
  std::optional<std::vector<ProbeField>> fields;
};

constexpr bool has_probe_spec(EventKind kind) {
  return kind == EventKind::usdt || kind == EventKind::call;
}

Result<ProbeSpec> parse_probe_spec(EventKind kind, std::string_view untrusted);

/// Adds `field` unless `fields` has it. Fails if its name is another's, or there are too many.
Result<> add_probe_field(std::vector<ProbeField>& fields, const ProbeField& field);

}  // namespace ringtail
