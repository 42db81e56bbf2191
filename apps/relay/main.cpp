#include <sys/resource.h>
#include <sys/signalfd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "apps/daemon/daemonize.hpp"
#include "apps/relay/server.hpp"
#include "protocol/os/home.hpp"
#include "shm/sinks/files/output_directory.hpp"

namespace ringtail::relay {
namespace {

/// A descriptor that is readable once a signal has asked the relay to end.
Result<UniqueFd> watch_for_ending() {
  const sigset_t endings = daemon::block_ending_signals();
  UniqueFd fd(::signalfd(-1, &endings, SFD_CLOEXEC));
  if (!fd) {
    return fail_errno("cannot watch for signals");
  }
  return fd;
}

Result<> run(Options options) {
  if (!options.working_directory.empty() && ::chdir(options.working_directory.c_str()) != 0) {
    return fail_errno("cannot enter " + quote(options.working_directory));
  }
  std::error_code failed;
  options.output = std::filesystem::absolute(
      options.output.empty() ? Home::current().trace_directory : options.output, failed);
  if (failed) {
    return fail_errno("cannot find the working directory", failed.value());
  }
  RINGTAIL_LET(tls, options.tls ? sinks::load_tls(*options.tls) : sinks::TlsContext());
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
  RINGTAIL_LET(parent, options.mode == Options::Mode::foreground ? UniqueFd()
                                                                 : daemon::fork_into_background());
  RINGTAIL_LET(ending, watch_for_ending());
  RINGTAIL_LET(listeners, open_listeners(options));
  RINGTAIL_TRY(sinks::prepare_directory(options.output));
  for (const Listener& listener : listeners) {
    std::printf("Listening for %s on %s\n",
                listener.role == Listener::Role::senders ? "senders" : "viewers",
                listener.address.c_str());
  }
  std::printf("Process %d writes traces to %s\n", ::getpid(), options.output.c_str());
  std::fflush(stdout);
  if (options.mode == Options::Mode::daemon) {
    daemon::report_ready(std::move(parent), options.output + "/.ringtail-relayd.log");
  } else if (parent) {
    [[maybe_unused]] const ssize_t unread_if_gone = ::write(parent.get(), "", 1);
  }
  Server(options, tls, ending.get()).run(listeners);
  return {};
}

}  // namespace
}  // namespace ringtail::relay

int main(int argc, char** argv) {
  using namespace ringtail;
  constexpr int kUsageStatus = 2;
  const Result<relay::Options> options = relay::parse_options(argc, argv);
  if (options && !options->answer.empty()) {
    std::fputs(options->answer.c_str(), stdout);
    return EXIT_SUCCESS;
  }
  const Result<> ran = options.and_then(relay::run);
  if (ran) {
    return EXIT_SUCCESS;
  }
  std::fprintf(stderr, "ringtail-relayd: %s\n", ran.error().message.c_str());
  return ran.error().code == ErrorCode::usage ? kUsageStatus : EXIT_FAILURE;
}
