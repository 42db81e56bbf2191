#pragma once

// What stands behind `Module`.

#include "apps/lib/http/http.hpp"

namespace ringtail::http {

Result<std::unique_ptr<Client>> make_client(const ClientOptions& options);
Result<std::unique_ptr<Server>> serve(std::uint16_t port, const Page& page);
Result<std::unique_ptr<Server>> serve_site(std::uint16_t port, const Handler& handler);

}  // namespace ringtail::http
