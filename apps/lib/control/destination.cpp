#include "apps/lib/control/destination.hpp"

#include "apps/lib/client/places.hpp"
#include "apps/lib/control/call.hpp"

namespace ringtail::ctl {

Result<> read_destination(const char* place, const ringtail_ctl_tls* tls, std::string& directory,
                          Destination& destination) {
  RINGTAIL_TRY(place != nullptr ? read_place(place, directory, destination) : Result<>());
  if (tls == nullptr) {
    return {};
  }
  RINGTAIL_LET(given, read_sized(tls, "the TLS files"));
  destination.tls_certificate = text_or(given.certificate);
  destination.tls_key = text_or(given.key);
  destination.tls_authority = text_or(given.authority);
  return anchor_tls_files(destination);
}

const ringtail_ctl_tls* c_tls(Arena& arena, const Destination& destination) {
  if (destination.tls_key.empty()) {
    return nullptr;
  }
  return arena.keep<ringtail_ctl_tls>({.certificate = arena.copy(destination.tls_certificate),
                                       .key = arena.copy(destination.tls_key),
                                       .authority = arena.copy(destination.tls_authority)});
}

}  // namespace ringtail::ctl
