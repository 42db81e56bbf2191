#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "apps/analysis/model/threads.hpp"

namespace ringtail::analysis::otlp {

/// Takes one ExportTraceServiceRequest, and how many spans it has. False ends the export.
using TakeBatch = std::function<bool(const std::string& request, std::uint64_t spans)>;

/// Gathers encoded spans into requests, under the resource of their process.
class Batches {
 public:
  /// With the largest span, a request stays below the 4 MiB that gRPC takes on the way onwards.
  static constexpr std::size_t kFullBytes = 2 << 20;

  /// The processes have their final names.
  Batches(const Threads& threads, std::uint64_t most_spans, TakeBatch take);

  void add(const Process& process, const std::string& span);
  /// Makes no request without a span.
  void flush();
  bool has_ended() const { return has_ended_; }

 private:
  std::uint64_t most_spans_;
  TakeBatch take_;
  /// By process.
  std::vector<std::string> resources_;
  std::map<std::size_t, std::string> waiting_;
  std::uint64_t spans_ = 0;
  std::size_t bytes_ = 0;
  bool has_ended_ = false;
};

}  // namespace ringtail::analysis::otlp
