#include <curl/curl.h>
#include <algorithm>
#include <array>

#include "apps/lib/http/module.hpp"

namespace ringtail::http {
namespace {

constexpr std::size_t kLargestResponse = 4 << 20;

using Url = std::unique_ptr<CURLU, decltype(&::curl_url_cleanup)>;

std::string part_of(const Url& url, CURLUPart part) {
  char* text = nullptr;
  std::string copy = ::curl_url_get(url.get(), part, &text, 0) == CURLUE_OK ? text : "";
  ::curl_free(text);
  return copy;
}

bool may_pass(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
      return true;
    default:
      return false;
  }
}

std::size_t take_body(const char* bytes, std::size_t /*one*/, std::size_t count, void* into) {
  auto& body = *static_cast<std::string*>(into);
  body.append(bytes, count);
  return body.size() <= kLargestResponse ? count : 0;
}

class CurlClient final : public Client {
 public:
  Result<> prepare(const ClientOptions& options) {
    const Url url(::curl_url(), ::curl_url_cleanup);
    const bool is_url =
        ::curl_url_set(url.get(), CURLUPART_URL, options.url.c_str(), 0) == CURLUE_OK;
    const std::string scheme = part_of(url, CURLUPART_SCHEME);
    if (!is_url || (scheme != "http" && scheme != "https")) {
      return fail(ErrorCode::usage, quote(options.url) + " is no URL with http:// or https://");
    }
    if (!easy_) {
      return fail(ErrorCode::system, "cannot start libcurl");
    }
    if (part_of(url, CURLUPART_PATH) == "/") {
      ::curl_url_set(url.get(), CURLUPART_PATH, options.default_path.c_str(), 0);
    }
    set(CURLOPT_URL, part_of(url, CURLUPART_URL).c_str());
    for (const CURLUPart secret : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
      ::curl_url_set(url.get(), secret, nullptr, 0);
    }
    url_ = part_of(url, CURLUPART_URL);

    // libcurl would otherwise ask before each large request, and wait a second for the answer.
    headers_.reset(::curl_slist_append(nullptr, "Expect:"));
    for (const std::string& header : options.headers) {
      ::curl_slist_append(headers_.get(), header.c_str());
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
    if (!options.tls_authority.empty()) {
      set(CURLOPT_CAINFO, options.tls_authority.c_str());
      set(CURLOPT_CAPATH, nullptr);
    }
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(options.timeout.count()));
    set(CURLOPT_ERRORBUFFER, reason_.data());
    set(CURLOPT_WRITEFUNCTION, take_body);
    return {};
  }

  Result<Response> post(const std::string& body) override {
    Response response;
    set(CURLOPT_POSTFIELDS, body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_WRITEDATA, &response.body);
    const CURLcode code = ::curl_easy_perform(easy_.get());
    if (response.body.size() > kLargestResponse) {
      return fail(ErrorCode::limit_exceeded, "its answer is larger than 4 MiB");
    }
    if (code != CURLE_OK) {
      const std::string reason = reason_[0] != '\0' ? reason_.data() : ::curl_easy_strerror(code);
      return may_pass(code) ? Result<Response>(Response{.body = reason})
                            : fail(ErrorCode::system, reason);
    }
    curl_off_t seconds = 0;
    ::curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &response.status);
    ::curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &seconds);
    response.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, INT32_MAX));
    return response;
  }

  std::string url() const override { return url_; }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    ::curl_easy_setopt(easy_.get(), option, value);
  }

  std::string url_;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  std::unique_ptr<curl_slist, decltype(&::curl_slist_free_all)> headers_{nullptr,
                                                                         ::curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&::curl_easy_cleanup)> easy_{::curl_easy_init(),
                                                              ::curl_easy_cleanup};
};

}  // namespace

Result<std::unique_ptr<Client>> make_client(const ClientOptions& options) {
  auto client = std::make_unique<CurlClient>();
  RINGTAIL_TRY(client->prepare(options));
  return std::unique_ptr<Client>(std::move(client));
}

}  // namespace ringtail::http
