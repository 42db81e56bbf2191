// Allocates and locks in known ways, with no instrumentation.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

std::mutex table_lock;
std::mutex queue_lock;

namespace shop {

char* volatile lost;

[[gnu::noinline]] void leak() {
  lost = new char[300'000];  // in leak
}

[[gnu::noinline]] void spike() {
  std::vector<char> buffer(5'000'000);  // in spike
  lost = buffer.data();
}

/// Holds the mutex until another thread sleeps on it, and 30 ms more.
[[gnu::noinline]] void rebuild(std::atomic<bool>& has_lock) {
  const std::scoped_lock lock(table_lock);  // in rebuild
  has_lock = true;
  while (__atomic_load_n(&table_lock.native_handle()->__data.__lock, __ATOMIC_RELAXED) != 2) {
    std::this_thread::yield();
  }
  std::this_thread::sleep_for(30ms);
}

[[gnu::noinline]] bool look_up() {
  const bool was_free = table_lock.try_lock();
  const std::scoped_lock lock(table_lock);
  return was_free;
}

}  // namespace shop

int main() {
  shop::leak();  // in main
  shop::spike();
  shop::leak();

  std::atomic<bool> has_lock = false;
  std::thread holder(shop::rebuild, std::ref(has_lock));
  while (!has_lock) {
    std::this_thread::yield();
  }
  const bool was_free = shop::look_up();
  holder.join();

  std::condition_variable changed;
  bool is_ready = false;
  std::unique_lock lock(queue_lock);
  changed.wait_for(lock, 50ms);
  std::thread producer([&] {
    const std::scoped_lock own(queue_lock);
    is_ready = true;
    changed.notify_one();
  });
  changed.wait(lock, [&] { return is_ready; });
  lock.unlock();
  producer.join();
  return was_free ? 1 : 0;
}
