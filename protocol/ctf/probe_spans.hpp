#pragma once

// The names by which the events of USDT probes and of probed functions are known for spans.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ringtail {

/// The `model.emf.uri` of a USDT probe's event.
inline constexpr std::string_view kUsdtModel = "ringtail:usdt";
/// That of a call's NAME_begin and NAME_end. The end has `duration_ns` beside other fields.
inline constexpr std::string_view kCallModel = "ringtail:call";

/// A probe that is called STEM__WORD or STEM_WORD, with a word that begins or ends something.
struct ProbeEdge {
  static constexpr auto kBeginWords =
      std::to_array<std::string_view>({"start", "begin", "entry", "enter"});
  static constexpr auto kEndWords = std::to_array<std::string_view>(
      {"done", "end", "return", "exit", "stop", "finish", "leave", "commit", "abort"});

  static std::optional<ProbeEdge> of(std::string_view name) {
    const std::size_t word = name.rfind('_') + 1;
    const std::size_t stem = name.substr(0, word).find_last_not_of('_') + 1;
    if (stem == 0) {
      return std::nullopt;
    }
    const auto edge = [&](bool begins, const auto& own, const auto& others) {
      std::optional<ProbeEdge> found;
      for (const std::string_view known : own) {
        if (name.substr(word) == known) {
          found = {begins, std::string(name.substr(0, stem)), {}};
          for (const std::string_view other : others) {
            found->partners.push_back(std::string(name.substr(0, word)).append(other));
          }
        }
      }
      return found;
    };
    const std::optional<ProbeEdge> beginning = edge(true, kBeginWords, kEndWords);
    return beginning ? beginning : edge(false, kEndWords, kBeginWords);
  }

  bool begins = false;
  /// The name of the span.
  std::string stem;
  /// The names that the probe at its other end may have.
  std::vector<std::string> partners;
};

}  // namespace ringtail
