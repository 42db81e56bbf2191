#include <dlfcn.h>

#include "apps/lib/client/installation.hpp"
#include "apps/lib/http/http.hpp"

namespace ringtail::http {

Result<const Module*> load_module() {
  RINGTAIL_LET(path, installed_library_file("ringtail/libringtail-http.so"));
  void* library = ::dlopen(path.c_str(), RTLD_NOW);
  const void* module = library != nullptr ? ::dlsym(library, "ringtail_http_module") : nullptr;
  if (module == nullptr) {
    return fail(ErrorCode::system, std::string("cannot load the HTTP module: ") + ::dlerror());
  }
  return static_cast<const Module*>(module);
}

}  // namespace ringtail::http
