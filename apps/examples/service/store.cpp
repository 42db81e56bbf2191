// The second process. Now and then it reads a price from a slow disk, with its lock held.

#include "store.hpp"

#include <pthread.h>
#include <sys/socket.h>

#include <mutex>
#include <thread>

class Store {
 public:
  [[gnu::noinline]] int get(int item) {
    RINGTAIL_SPAN(store, get, (item, item));
    const std::scoped_lock lock(mutex_);
    if (item == kRareItem) {
      read_from_disk();
    }
    return 100 + item;
  }

 private:
  static constexpr int kRareItem = 17;

  [[gnu::noinline]] static void read_from_disk() {
    RINGTAIL_SPAN(store, read_from_disk);
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }

  std::mutex mutex_;
};

static void serve(Store& store, int socket, const char* name) {
  pthread_setname_np(pthread_self(), name);
  for (Query query; recv(socket, &query, sizeof query, 0) == sizeof query;) {
    RINGTAIL_WORK_FOR(ringtail_id_from_traceparent(query.traceparent.data()));
    query.price = store.get(query.item);
    send(socket, &query, sizeof query, MSG_NOSIGNAL);
  }
}

void serve_prices(int socket) {
  Store store;
  const std::jthread second(serve, std::ref(store), socket, "store-2");
  serve(store, socket, "store-1");
}
