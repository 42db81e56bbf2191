#include "apps/lib/client/places.hpp"

#include "apps/lib/client/client.hpp"

namespace ringtail {

Result<> read_place(const std::string& text, std::string& directory, Destination& destination) {
  const bool is_socket = text.starts_with(kConsumerScheme);
  if (is_socket && text == kConsumerScheme) {
    return fail(ErrorCode::invalid_argument, "the socket's name is empty");
  }
  if (names_a_relay(text)) {
    RINGTAIL_LET(checked, checked_destination({text}));
    destination.url = checked.url;
    directory.clear();
    return {};
  }
  RINGTAIL_LET(path, absolute_output(text.substr(is_socket ? kConsumerScheme.size() : 0)));
  destination.url = is_socket ? std::string(kConsumerScheme) + path : "";
  directory = is_socket ? "" : path;
  return {};
}

Result<> anchor_tls_files(Destination& destination) {
  for (std::string* file :
       {&destination.tls_certificate, &destination.tls_key, &destination.tls_authority}) {
    RINGTAIL_LET(path, file->empty() ? "" : absolute_output(*file));
    *file = path;
  }
  return {};
}

}  // namespace ringtail
