#pragma once

#include <memory>
#include <string>

#include "protocol/wire/result.hpp"

struct ssl_ctx_st;

namespace ringtail::sinks {

/// Paths of PEM files.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string authority;
};

/// For either end of TLS 1.3, where each demands a certificate that `authority` has signed.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

Result<TlsContext> load_tls(const TlsFiles& files);

/// OpenSSL's reason for this thread's last failure.
std::string take_tls_error();

}  // namespace ringtail::sinks
