#pragma once

// What `ringtail stats` says of whether a trace is whole.

#include <nlohmann/json.hpp>

#include "tests/support/tracing.hpp"

namespace ringtail::test {

/// Its reasons to doubt that, or "whole".
inline std::string completeness_of(const Tracing& tracing, const std::string& trace) {
  const auto figures = nlohmann::json::parse(tracing.ringtail({"stats", "--json", trace}).out);
  return figures.at("complete") == true ? "whole" : figures.at("incomplete_because").dump();
}

}  // namespace ringtail::test
