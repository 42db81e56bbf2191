#pragma once

#include <tuple>

/// Lists a struct's members in wire order. Only append: a decoder leaves members that an older
/// peer did not send at their defaults, and skips those that a newer peer added.
#define RINGTAIL_WIRE(...)                             \
  auto wire_fields() { return std::tie(__VA_ARGS__); } \
  auto wire_fields() const { return std::tie(__VA_ARGS__); }

/// Names an enum's greatest value, so that a decoder can refuse any beyond it.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are names.
#define RINGTAIL_WIRE_ENUM(Enum, last) \
  constexpr Enum wire_last(Enum) { return Enum::last; }
