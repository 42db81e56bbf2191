#pragma once

// HTTP for the commands that need it, from a module that is loaded on demand.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::http {

struct ClientOptions {
  /// With the scheme http or https.
  std::string url;
  /// For a URL that has none.
  std::string default_path;
  /// Each is "Name: value".
  std::vector<std::string> headers;
  /// A PEM file, in place of the system's authorities; may be empty.
  std::string tls_authority;
  std::chrono::milliseconds timeout{};
};

struct Response {
  /// 0 if none came, for a reason that may pass. `body` then names it.
  long status = 0;
  std::string body;
  /// 0 if the server did not say.
  std::chrono::seconds retry_after{};
};

/// Keeps its connection from one request to the next.
class Client {
 public:
  virtual ~Client() = default;
  /// Fails only for what a further try cannot mend, such as a refused certificate.
  virtual Result<Response> post(const std::string& body) = 0;
  /// Without any password or query, for messages.
  virtual std::string url() const = 0;
};

struct Page {
  std::string path;
  std::string content_type;
  /// Called on the server's threads.
  std::function<std::string()> content;
};

struct Request {
  std::string path;
  std::map<std::string, std::string> parameters;
  /// The headers of these names; empty if they are missing.
  std::string host;
  std::string origin;
  int own_port = 0;
  int peer_port = 0;
};

struct Reply {
  int status = 200;
  std::string content_type;
  /// Not empty.
  std::string body;
  std::map<std::string, std::string> headers;
};

/// Answers every GET, on the server's threads.
using Handler = std::function<Reply(const Request&)>;

/// Serves until it is destroyed.
class Server {
 public:
  virtual ~Server() = default;
  virtual std::uint16_t port() const = 0;
};

struct Module {
  Result<std::unique_ptr<Client>> (*make_client)(const ClientOptions& options);
  /// On 127.0.0.1. Port 0 means any that is free.
  Result<std::unique_ptr<Server>> (*serve)(std::uint16_t port, const Page& page);
  /// Likewise, for a browser.
  Result<std::unique_ptr<Server>> (*serve_site)(std::uint16_t port, const Handler& handler);
};

Result<const Module*> load_module();

}  // namespace ringtail::http
