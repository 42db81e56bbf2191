#include "protocol/os/umask.hpp"

#include <pthread.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "protocol/os/file.hpp"

namespace ringtail {
namespace {

constexpr std::uint32_t kGroupAndOthers = 077;

// A thread's mask is the index of the element that its key points to. A thread_local would go into
// libringtail, which opens files too, and take from the little static TLS that `dlopen` has.
constexpr std::array<char, kGroupAndOthers + 1> kMasks{};
std::atomic<bool> some_thread_has_a_mask;

pthread_key_t mask_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    ::pthread_key_create(&made, nullptr);
    some_thread_has_a_mask = true;
    return made;
  }();
  return key;
}

}  // namespace

std::uint32_t process_umask() {
  constexpr std::string_view kKey = "\nUmask:";
  const std::string status = read_file("/proc/thread-self/status").value_or("");
  if (const std::size_t at = status.find(kKey); at != std::string::npos) {
    return static_cast<std::uint32_t>(std::strtoul(&status[at + kKey.size()], nullptr, 8));
  }
  // Without /proc it can only be read by setting it, which another thread might notice.
  const mode_t mask = ::umask(kGroupAndOthers);
  ::umask(mask);
  return mask;
}

std::optional<std::uint32_t> thread_umask() {
  const void* mask = some_thread_has_a_mask ? ::pthread_getspecific(mask_key()) : nullptr;
  if (mask == nullptr) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>(static_cast<const char*>(mask) - kMasks.data());
}

void set_thread_umask(std::optional<std::uint32_t> mask) {
  // The owner keeps every right, since a stream's file is opened again for each packet.
  if (mask || some_thread_has_a_mask) {
    ::pthread_setspecific(mask_key(), mask ? &kMasks[*mask & kGroupAndOthers] : nullptr);
  }
}

StricterUmask::StricterUmask(std::optional<std::uint32_t> mask) {
  if (mask) {
    set_thread_umask(*mask | (before_ ? *before_ : process_umask()));
  }
}

}  // namespace ringtail
