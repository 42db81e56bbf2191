#pragma once

#include <functional>
#include <memory>

#include "actors/model/planner.hpp"
#include "actors/model/rule_report.hpp"
#include "actors/session_core.hpp"

namespace ringtail::kernel {
class SourceThread;
struct Prepared;
}  // namespace ringtail::kernel

namespace ringtail::actors {

/// The part of a session actor that keeps the kernel in step with its configuration. To the
/// channels and streams, the kernel is one more writer. A session without a kernel channel has no
/// thread for it, and every call goes on at once.
class SessionKernel {
 public:
  using Open = std::function<void(app::BufferId, const Answer<StreamGrant>&)>;

  /// `unavailable` is as for Planner. What the rules match is entered in `met`.
  SessionKernel(SessionCore& core, const std::set<app::BufferId>& unavailable, Acquaintance& met,
                Open open)
      : core_(core), unavailable_(unavailable), met_(met), open_(std::move(open)) {}

  void check(const SessionConfig& config, const Answer<Nothing>& answer);
  void publish(const std::function<void()>& next);
  void settle(const std::function<void()>& next);
  void close(const std::function<void()>& next);

 private:
  using Warnings = std::vector<std::string>;

  Result<> start();
  std::int32_t launcher() const;
  void connect(const kernel::Prepared& prepared, const std::function<void()>& next);
  Answer<Warnings> warn_then(std::function<void()> next);
  /// The same for warnings of missing events, which also mark the trace as incomplete.
  Answer<Warnings> flag_then(std::function<void()> next);

  SessionCore& core_;
  const std::set<app::BufferId>& unavailable_;
  Acquaintance& met_;
  Open open_;
  std::shared_ptr<kernel::SourceThread> thread_;
};

}  // namespace ringtail::actors
