#pragma once

// What `ringtail ui` serves: the page, and answers about one trace to whoever has the token.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "apps/analysis/source/source.hpp"
#include "apps/lib/http/http.hpp"

namespace ringtail::analysis::ui {

/// `reply` may be called on any thread, and the rest on one.
class Site {
 public:
  static Result<std::unique_ptr<Site>> create();

  /// The path of the page, which holds the token.
  std::string path() const { return "/" + token_ + "/"; }
  /// A path that leads there once, and only this user. Others can see a browser's arguments.
  std::string path_for_launch() const { return "/" + ticket_; }

  /// Reads the source, which from then on is what the page shows.
  Result<> show(std::unique_ptr<Source> source);
  /// Requires `show`.
  const Source& source() const;
  /// Whether a page has asked for news in the last few seconds.
  bool is_watched() const;

  http::Reply reply(const http::Request& untrusted);

 private:
  struct Reading;

  http::Reply route(const http::Request& untrusted);
  /// Null if it is no longer kept.
  std::shared_ptr<const Reading> find_reading(const std::string& number) const;
  /// Waits a little for a reading after the one that the page has.
  http::Reply news(const std::string& known);

  std::string page_;
  std::string token_;
  std::string ticket_;
  std::atomic<bool> is_ticket_used_ = false;
  std::atomic<std::uint64_t> events_read_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable has_news_;
  /// The latest last. The one before it answers the pages that have not heard of it yet.
  std::deque<std::shared_ptr<const Reading>> readings_;
  std::uint64_t reading_count_ = 0;
  std::optional<std::chrono::steady_clock::time_point> last_asked_;
};

}  // namespace ringtail::analysis::ui
