#pragma once

#include <string>

#include "protocol/session/destination.hpp"

namespace ringtail {

/// Stores what a user has named: a directory or file:// URL in `directory`, and the URL of a relay
/// or consumer in `destination`. Paths become absolute.
Result<> read_place(const std::string& text, std::string& directory, Destination& destination);

/// Makes the paths of its TLS files absolute.
Result<> anchor_tls_files(Destination& destination);

}  // namespace ringtail
