#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include <new>
#include <stdexcept>
#include "protocol/wire/error.hpp"

namespace ringtail {

template <class T = void>
class Result;

template <class T>
inline constexpr bool kIsResult = false;
template <class T>
inline constexpr bool kIsResult<Result<T>> = true;

/// The one error model: whatever can fail returns a Result. Its members are those of C++23's
/// std::expected. It is our own so that the tracer builds with Boost 1.74 and liburcu alone.
template <class T>
class Result {
  struct Nothing {};
  using Value = std::conditional_t<std::is_void_v<T>, Nothing, T>;

 public:
  using value_type = T;

  Result()
    requires std::is_default_constructible_v<Value>
      : value_() {}
  Result(Failure failure) : error_(std::move(failure.error)) {}

  template <class U = Value>
    requires(!kIsResult<std::remove_cvref_t<U>> &&
             !std::is_same_v<std::remove_cvref_t<U>, Failure> && std::is_convertible_v<U, Value>)
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it takes no Result.
  Result(U&& value) : value_(std::forward<U>(value)) {}

  template <class U>
    requires(!std::is_same_v<U, T> && std::is_convertible_v<U, Value>)
  Result(Result<U> other) {
    if (other) {
      new (&value_) Value(std::move(*other));
    } else {
      error_ = std::move(other.error());
    }
  }

  Result(const Result& other)
    requires std::is_copy_constructible_v<Value>
      : error_(other.error_) {
    if (!error_) {
      new (&value_) Value(other.value_);
    }
  }
  Result(Result&& other) noexcept : error_(std::move(other.error_)) {
    if (!error_) {
      new (&value_) Value(std::move(other.value_));
    }
  }
  Result& operator=(Result other) noexcept {
    this->~Result();
    new (this) Result(std::move(other));
    return *this;
  }
  ~Result() {
    if (!error_) {
      value_.~Value();
    }
  }

  bool has_value() const { return !error_; }
  explicit operator bool() const { return !error_; }

  template <class U>
    requires(!kIsResult<U>)
  bool operator==(const U& other) const {
    return !error_ && value_ == other;
  }

  Value& operator*() & { return value_; }
  const Value& operator*() const& { return value_; }
  Value&& operator*() && { return std::move(value_); }
  Value* operator->() { return &value_; }
  const Value* operator->() const { return &value_; }

  /// These throw if there is none.
  Value& value() & { return check(), value_; }
  const Value& value() const& { return check(), value_; }
  Value&& value() && { return check(), std::move(value_); }

  template <class U = Value>
  Value value_or(U&& other) const& {
    return error_ ? static_cast<Value>(std::forward<U>(other)) : value_;
  }
  template <class U = Value>
  Value value_or(U&& other) && {
    return error_ ? static_cast<Value>(std::forward<U>(other)) : std::move(value_);
  }

  Error& error() { return *error_; }
  const Error& error() const { return *error_; }

  /// What `next`, which may fail, makes of the value; or this error.
  template <class Next>
  auto and_then(const Next& next) const& {
    return Result(*this).and_then(next);
  }
  template <class Next>
  auto and_then(const Next& next) && {
    return !error_ ? pass_to(next) : fail(std::move(*error_));
  }

  /// The same for a `next` that cannot fail.
  template <class Next>
  auto map(const Next& next) const& {
    return Result(*this).map(next);
  }
  template <class Next>
  auto map(const Next& next) && {
    using Mapped = Result<std::remove_cvref_t<decltype(pass_to(next))>>;
    if (error_) {
      return Mapped(fail(std::move(*error_)));
    }
    if constexpr (std::is_same_v<Mapped, Result<>>) {
      pass_to(next);
      return Mapped();
    } else {
      return Mapped(pass_to(next));
    }
  }

 private:
  void check() const {
    if (error_) {
      throw std::runtime_error(error_->message);
    }
  }

  template <class Next>
  auto pass_to(const Next& next) {
    if constexpr (std::is_void_v<T>) {
      return next();
    } else {
      return next(std::move(value_));
    }
  }

  /// Alive unless there is an error. A std::optional of each type would slow every build.
  union {
    Value value_;
  };
  std::optional<Error> error_;
};

}  // namespace ringtail

/// Returns the error of a failed Result from the enclosing function.
#define RINGTAIL_TRY(...)                                         \
  do {                                                            \
    if (auto&& ringtail_tried = (__VA_ARGS__); !ringtail_tried) { \
      return ::ringtail::fail(ringtail_tried.error());            \
    }                                                             \
  } while (false)

/// Declares `name` as the value of a Result, or returns its error from the enclosing function.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define RINGTAIL_LET(name, ...)                                \
  auto name##_result = (__VA_ARGS__);                          \
  if (!name##_result) {                                        \
    return ::ringtail::fail(std::move(name##_result.error())); \
  }                                                            \
  [[maybe_unused]] auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)
