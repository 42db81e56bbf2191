#include "shm/sinks/relay/tls.hpp"

#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#include "protocol/os/file.hpp"

namespace ringtail::sinks {
namespace {

/// OpenSSL would wait for ever on a pipe.
Result<> check_readable_file(const std::string& path) {
  RINGTAIL_LET(fd, open_file(path, O_RDONLY | O_NONBLOCK));
  if (struct stat facts{}; ::fstat(fd.get(), &facts) != 0 || !S_ISREG(facts.st_mode)) {
    return fail(ErrorCode::invalid_argument, quote(path) + " is not a file");
  }
  return {};
}

}  // namespace

std::string take_tls_error() {
  const char* reason = ::ERR_reason_error_string(::ERR_get_error());
  ::ERR_clear_error();
  return reason != nullptr ? reason : "unknown error";
}

Result<TlsContext> load_tls(const TlsFiles& files) {
  for (const std::string* path : {&files.certificate, &files.key, &files.authority}) {
    RINGTAIL_TRY(check_readable_file(*path));
  }
  TlsContext owner(::SSL_CTX_new(::TLS_method()), ::SSL_CTX_free);
  SSL_CTX* context = owner.get();
  if (context == nullptr) {
    return fail(ErrorCode::system, "cannot start TLS: " + take_tls_error());
  }
  const auto refuse = [](const std::string& path, const char* role) {
    return fail(ErrorCode::invalid_argument,
                "cannot use " + quote(path) + " as " + role + ": " + take_tls_error());
  };
  // The default would ask for a pass phrase on the terminal.
  ::SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (::SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) != 1) {
    return refuse(files.certificate, "a PEM certificate");
  }
  if (::SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      ::SSL_CTX_check_private_key(context) != 1) {
    return refuse(files.key, "the certificate's unencrypted PEM key");
  }
  if (::SSL_CTX_load_verify_file(context, files.authority.c_str()) != 1) {
    return refuse(files.authority, "the authority's PEM certificate");
  }
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // The protocol's own End and receipts tell a whole stream from one that was cut short.
  ::SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  ::SSL_CTX_set_num_tickets(context, 0);
  ::SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return owner;
}

}  // namespace ringtail::sinks
