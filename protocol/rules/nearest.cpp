#include "protocol/rules/nearest.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "protocol/wire/result.hpp"

namespace ringtail {
namespace {

constexpr std::size_t kLongestCompared = 256;
constexpr std::size_t kFar = std::numeric_limits<std::size_t>::max();

bool same_letter(char a, char b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return lower(a) == lower(b);
}

/// The insertions, deletions, replacements and swaps that make `pattern` match `name`, case aside.
std::size_t edits_between(std::string_view pattern, std::string_view name) {
  std::array<std::array<std::size_t, kLongestCompared + 1>, 3> rows;
  std::iota(rows[0].begin(), rows[0].begin() + name.size() + 1, 0);
  for (std::size_t i = 1; i <= pattern.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i - 1) % 3];
    const char wanted = pattern[i - 1];
    row[0] = above[0] + (wanted == '*' ? 0 : 1);
    for (std::size_t j = 1; j <= name.size(); ++j) {
      if (wanted == '*') {
        row[j] = std::min(above[j], row[j - 1]);
        continue;
      }
      const std::size_t replaced = above[j - 1] + (same_letter(wanted, name[j - 1]) ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && same_letter(wanted, name[j - 2]) &&
          same_letter(pattern[i - 2], name[j - 1])) {
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
      }
    }
  }
  return rows[pattern.size() % 3][name.size()];
}

std::size_t letters_in(std::string_view pattern) {
  return pattern.size() - static_cast<std::size_t>(std::ranges::count(pattern, '*'));
}

/// Lower is nearer. A `penalty` of 2 weighs as much as one edit.
std::size_t slip_cost(std::string_view pattern, std::string_view name, std::size_t penalty) {
  const std::size_t letters = letters_in(pattern);
  const std::size_t allowed = (letters + 1) / 3;
  if (letters == 0 || letters > name.size() + allowed) {
    return kFar;
  }
  const std::size_t edits = edits_between(pattern, name);
  return edits <= allowed ? 2 * edits + penalty : kFar;
}

std::string_view after_last_colon(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

std::size_t remoteness(std::string_view wanted, std::string_view name) {
  std::size_t best = slip_cost(wanted, name, 0);
  if (name.find(':') != std::string_view::npos) {
    const bool bare = wanted.find(':') == std::string_view::npos;
    best =
        std::min(best, slip_cost(after_last_colon(wanted), after_last_colon(name), bare ? 1 : 5));
    if (bare) {
      best = std::min(best, slip_cost(wanted, name.substr(0, name.find(':')), 2));
    }
  }
  if (letters_in(wanted) >= 3) {
    for (const std::string_view whole : {name, after_last_colon(name)}) {
      if (whole.starts_with(wanted)) {
        best = std::min<std::size_t>(best, 3);
      }
    }
  }
  return best;
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view wanted,
                                        const std::vector<std::string>& candidates) {
  const std::string* nearest = nullptr;
  std::size_t least = kFar;
  for (const std::string& candidate : candidates) {
    const std::size_t cost = remoteness(wanted.substr(0, kLongestCompared),
                                        std::string_view(candidate).substr(0, kLongestCompared));
    if (cost < least) {
      least = cost;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? std::optional(*nearest) : std::nullopt;
}

std::string nearest_hint(std::string_view wanted, const std::vector<std::string>& candidates) {
  const auto nearest = nearest_name(wanted, candidates);
  return nearest ? "; did you mean " + quote(*nearest) + "?" : "";
}

}  // namespace ringtail
