#pragma once

#include <gmock/gmock.h>

#include "protocol/session/edits.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail::test {

/// Whether `result` is an error with that code whose message has `part` in it.
template <class T>
testing::AssertionResult fails_with(const Result<T>& result, ErrorCode code,
                                    const std::string& part) {
  if (result) {
    return testing::AssertionFailure() << "it succeeded";
  }
  const Error& error = result.error();
  return testing::AssertionResult(error.code == code &&
                                  error.message.find(part) != std::string::npos)
         << "code " << static_cast<int>(error.code) << ": " << error.message;
}

/// A session that is edited as the daemon does it: a request that fails changes nothing.
struct ModelSession {
  SessionConfig config;

  explicit ModelSession(SessionSettings settings = {.name = "web"})
      : config(make_session(std::move(settings), Home::below("/home"), 0).value()) {}

  template <class R>
  Result<typename R::Reply> operator()(const R& request) {
    SessionConfig copy = config;
    auto reply = apply(copy, request);
    if (reply) {
      config = std::move(copy);
    }
    return reply;
  }
};

/// `prefix` followed by each number from 1 to `count`.
inline std::vector<std::string> numbered(const std::string& prefix, std::size_t count) {
  std::vector<std::string> names(count, prefix);
  for (std::size_t i = 0; i < count; ++i) {
    names[i] += std::to_string(i + 1);
  }
  return names;
}

}  // namespace ringtail::test
