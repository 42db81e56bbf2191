#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::actors {

/// Called exactly once, now or later, on the actor that was given it.
template <class T>
using Answer = std::function<void(Result<T>)>;

/// Collects the answers to several requests that run at the same time.
template <class T>
class Gather {
 public:
  using All = std::vector<Result<T>>;

  /// An answer to hand to one more request.
  Answer<T> next() {
    state_->results.emplace_back();
    ++state_->missing;
    return [state = state_, index = state_->results.size() - 1](Result<T> result) {
      state->results[index] = std::move(result);
      state->arrive();
    };
  }

  /// Calls `done` with the results, in the order of `next`, once they are all there.
  void then(std::function<void(All)> done) {
    state_->done = std::move(done);
    state_->arrive();
  }

  /// Adds the results to `total` with +=, and answers with that or with the first error.
  void sum(T total, Answer<T> answer) {
    then([total = std::move(total), answer = std::move(answer)](const All& results) mutable {
      for (const Result<T>& result : results) {
        if (!result) {
          return answer(result);
        }
        total += *result;
      }
      answer(std::move(total));
    });
  }

 private:
  struct State {
    All results;
    /// Counts the call to `then` as well.
    std::size_t missing = 1;
    std::function<void(All)> done;

    void arrive() {
      if (--missing == 0) {
        done(std::move(results));
      }
    }
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// An answer that passes a value to `next`, and an error straight to `answer`.
template <class T, class Final, class Next>
Answer<T> on_success(Answer<Final> answer, Next next) {
  return [answer = std::move(answer), next = std::move(next)](Result<T> result) mutable {
    if (result) {
      next(std::move(*result));
    } else {
      answer(fail(std::move(result.error())));
    }
  };
}

/// An answer of one alternative, for an `answer` that takes a variant.
template <class T, class Variant>
Answer<T> widened(const Answer<Variant>& answer) {
  return on_success<T>(answer, [answer](T value) { answer(std::move(value)); });
}

}  // namespace ringtail::actors
