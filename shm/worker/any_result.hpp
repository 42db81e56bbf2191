#pragma once

#include <memory>
#include <utility>

#include "protocol/wire/result.hpp"

namespace ringtail::worker {

/// A Result on its way between two parties that know its type. What lies between them is then
/// compiled once, and not for each of some fifty types.
class AnyResult {
 public:
  AnyResult() = default;
  template <class T>
  explicit AnyResult(Result<T> result) : held_(new Held<T>(std::move(result))) {}

  explicit operator bool() const { return held_ != nullptr; }

  template <class T>
  Result<T>& as() const {
    return static_cast<Held<T>&>(*held_).result;
  }

 private:
  struct Base {
    virtual ~Base() = default;
  };
  template <class T>
  struct Held : Base {
    explicit Held(Result<T> given) : result(std::move(given)) {}
    Result<T> result;
  };

  std::unique_ptr<Base> held_;
};

}  // namespace ringtail::worker
