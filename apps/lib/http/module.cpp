#include "apps/lib/http/module.hpp"

extern "C" [[gnu::visibility("default")]] const ringtail::http::Module ringtail_http_module{
    ringtail::http::make_client, ringtail::http::serve, ringtail::http::serve_site};
