#pragma once

// What the kernel domain takes that no other does, and the reverse.

#include <string>
#include <string_view>
#include <vector>

#include "protocol/session/config.hpp"

namespace ringtail {

/// A place in a program or library.
struct BinaryLocation {
  std::string path;
  /// Empty for a function; otherwise `name` is one of this provider's SDT probes.
  std::string provider;
  std::string name;

  /// As `Rule::location` holds it.
  std::string text() const;
};

/// Takes [elf:]PATH:FUNCTION and sdt:PATH:PROVIDER:NAME.
Result<BinaryLocation> parse_binary_location(std::string_view untrusted);

inline constexpr std::uint32_t kDefaultSampleHz = 997;
inline constexpr std::uint32_t kMaxSampleHz = 10'000;

/// Whether a kernel rule is for the events of protocol/ctf/causes.hpp. Stacks cost too much for a
/// mere `*` to select them.
bool is_for_causes(const Rule& rule);

/// Checks that `domain` has the rule's kind, location, log level and the contexts of its filter.
Result<> check_rule_in(Domain domain, const Rule& untrusted);

Result<> check_context_in(Domain domain, const Context& context);

/// Those of `context_names` that `domain` has.
std::vector<std::string> context_names_in(Domain domain);

Result<> check_kernel_settings(const ChannelSettings& settings);

bool has_kernel_channel(const SessionConfig& config);

}  // namespace ringtail
