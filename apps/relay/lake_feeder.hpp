#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "apps/relay/options.hpp"

namespace ringtail::relay {

/// Runs `ringtail-sql lake add` on what the relay has finished, one run at a time and at a low
/// priority. It stores nothing: adding can be repeated, so after a failure or a restart it offers
/// the whole output again.
class LakeFeeder {
 public:
  /// Makes the lake, and so fails at once if that or the program cannot be used.
  static Result<std::unique_ptr<LakeFeeder>> open(const Options& options);
  /// Goes on with what is waiting for up to 30 s.
  ~LakeFeeder();

  void start();
  /// Never waits for the lake.
  void add(const std::string& directory);

 private:
  using Clock = std::chrono::steady_clock;

  void work();
  Result<> run_on(const Words& directories);

  Words command_;
  std::string output_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::string> waiting_;
  /// Set once the relay is ending.
  std::optional<Clock::time_point> deadline_;
  std::thread thread_;
};

}  // namespace ringtail::relay
