// A small service: coroutines on a pool of threads ask a second process for prices. It also times
// each request itself, to compare with the trace.
//
//   service [REQUESTS [PAUSE_US [FILE]]]
//
// FILE gets a line for each request: its number, and the least and the most that it can have taken.

#include <ringtail/ringtail.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <iostream>
#include <latch>

#include "pool.hpp"
#include "store.hpp"

namespace {

using Clock = std::chrono::steady_clock;

/// By the clock just inside and just outside the request's two events.
struct Timing {
  Clock::duration least{};
  Clock::duration most{};
};

/// `co_await` sends the query, and goes on when `take_answers` has its answer.
struct PriceOf : std::suspend_always {
  void await_suspend(std::coroutine_handle<> job) {
    waiting = job;
    Query query{.item = item, .asker = this};
    ringtail_id_to_traceparent(request, query.traceparent.data());
    send(socket, &query, sizeof query, MSG_NOSIGNAL);
  }
  int await_resume() const { return price; }

  int socket = -1;
  std::uint64_t request = 0;
  int item = 0;
  int price = 0;
  std::coroutine_handle<> waiting;
};

void take_answers(int socket, Pool& pool) {
  pthread_setname_np(pthread_self(), "answers");
  for (Query answer; recv(socket, &answer, sizeof answer, 0) == sizeof answer;) {
    auto* asker = static_cast<PriceOf*>(answer.asker);
    asker->price = answer.price;
    pool.post(asker->waiting);
  }
}

[[gnu::noinline]] int parse_url(const std::string& url) {
  RINGTAIL_SPAN(web, parse);
  return std::stoi(url.substr(url.rfind('/') + 1));
}

[[gnu::noinline]] std::string render_page(int item, int price) {
  RINGTAIL_SPAN(web, render);
  std::string page;
  for (int row = 0; row < 2000; ++row) {
    page += "<li>" + std::to_string(item + row) + " at " + std::to_string(price);
  }
  return page;
}

class Service {
 public:
  Service(int socket, int requests) : socket_(socket), timings_(requests), done_(requests) {}

  Detached handle(int number, std::string url) {
    const std::uint64_t id = ringtail_id_new();
    const Clock::time_point before = Clock::now();
    RINGTAIL_BEGIN(web, request, id, (number, number), (url, url));
    const Clock::time_point begun = Clock::now();
    count_open(+1);

    co_await pool_;
    PriceOf asking{.socket = socket_, .request = id};
    {
      RINGTAIL_WORK_FOR(id);
      asking.item = parse_url(url);
    }
    int price = 0;
    {
      // It may end on another thread.
      RINGTAIL_SPAN(web, lookup, (item, asking.item));
      price = co_await asking;
    }
    std::string page;
    {
      RINGTAIL_WORK_FOR(id);
      page = render_page(asking.item, price);
    }

    count_open(-1);
    const Clock::time_point ending = Clock::now();
    RINGTAIL_END(web, request, id, (bytes, page.size()));
    timings_[number] = {ending - begun, Clock::now() - before};
    done_.count_down();
  }

  Pool& pool() { return pool_; }

  const std::vector<Timing>& wait_for_all() const {
    done_.wait();
    return timings_;
  }

 private:
  void count_open(int change) {
    const int open = open_ += change;
    RINGTAIL_COUNTER(web, open_requests, open);
  }

  int socket_;
  std::vector<Timing> timings_;
  std::latch done_;
  std::atomic<int> open_ = 0;
  Pool pool_{3};
};

std::vector<Timing> run(int socket, int requests, std::chrono::microseconds pause) {
  Service service(socket, requests);
  const std::jthread answers(take_answers, socket, std::ref(service.pool()));
  for (int number = 0; number < requests; ++number) {
    service.handle(number, "/items/" + std::to_string(number == requests / 2 ? 17 : number % 4));
    std::this_thread::sleep_for(pause);
  }
  std::vector<Timing> timings = service.wait_for_all();
  shutdown(socket, SHUT_RDWR);
  return timings;
}

}  // namespace

int main(int count, char** words) {
  const int requests = std::max(count > 1 ? std::stoi(words[1]) : 200, 1);
  const std::chrono::microseconds pause(count > 2 ? std::stoi(words[2]) : 4000);
  std::array<int, 2> sockets{};
  const pid_t store = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets.data()) == 0 ? fork() : -1;
  if (store < 0) {
    std::perror("service");
    return 1;
  }
  if (store == 0) {
    close(sockets[0]);
    serve_prices(sockets[1]);
    return 0;
  }
  std::vector<Timing> timings = run(sockets[0], requests, pause);
  waitpid(store, nullptr, 0);

  std::ofstream file(count > 3 ? words[3] : "/dev/null");
  for (int number = 0; const Timing& timing : timings) {
    file << number++ << ' ' << timing.least.count() << ' ' << timing.most.count() << '\n';
  }
  std::ranges::sort(timings, {}, &Timing::least);
  using Microseconds = std::chrono::microseconds;
  std::cout << "By its own clock, " << requests << " requests took "
            << timings[timings.size() / 2].least / Microseconds(1) << " us at the median, and "
            << timings.back().least / Microseconds(1) << " us at most.\n";
  return file ? 0 : 1;
}
