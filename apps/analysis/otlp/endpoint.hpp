#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "apps/analysis/source/source.hpp"
#include "apps/lib/http/http.hpp"

namespace ringtail::analysis::otlp {

struct EndpointOptions {
  std::string url;
  /// Each is "NAME=VALUE". They replace those of OTEL_EXPORTER_OTLP_HEADERS.
  std::vector<std::string> headers;
  std::string tls_authority;
  /// For one batch.
  std::uint64_t retry_for_ns = 30'000'000'000;
};

/// A receiver of OTLP/HTTP.
class Endpoint {
 public:
  static Result<Endpoint> open(const EndpointOptions& options);

  /// Tries again where the specification says so. Returns how many spans the receiver rejected.
  Result<std::uint64_t> send(const std::string& request, Source& warnings);

  std::string url() const { return client_->url(); }

 private:
  Endpoint(std::unique_ptr<http::Client> client, std::chrono::nanoseconds retry_for)
      : client_(std::move(client)), retry_for_(retry_for) {}

  Result<std::uint64_t> take_success(const std::string& body, Source& warnings);

  std::unique_ptr<http::Client> client_;
  std::chrono::nanoseconds retry_for_;
  /// A receiver may have other words for each batch.
  unsigned warnings_left_ = 10;
};

}  // namespace ringtail::analysis::otlp
