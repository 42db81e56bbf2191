#include "apps/lib/client/places.hpp"

#include "apps/lib/client/client.hpp"

namespace ringtail {

Result<> read_place(const std::string& text, std::string& directory, Destination& destination) {
  RINGTAIL_LET(named, parse_place(text));
  if (auto* consumer = std::get_if<place::Consumer>(&named)) {
    RINGTAIL_LET(socket, absolute_output(consumer->socket));
    consumer->socket = socket;
  }
  const bool is_local = is<place::Directory>(named);
  RINGTAIL_LET(path, is_local ? absolute_output(text) : "");
  directory = path;
  destination.url = is_local ? "" : location_of(named);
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
