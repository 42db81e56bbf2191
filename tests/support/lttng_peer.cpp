#include "tests/support/lttng_peer.hpp"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdexcept>

namespace ringtail::test {
namespace {

/// The daemon answers clients before it takes programs and agents, and an agent's rule at that
/// time aborts it. Only its signal, which cannot cross users, says that all of it is up.
constexpr const char* kStartAndSayReady = R"(trap 'echo ready' USR1
  setpriv --pdeathsig=KILL /usr/bin/lttng-sessiond --no-kernel --sig-parent --agent-tcp-port=$0 &
  until wait; do :; done)";

/// Binds `socket` to a free port without listening, so that the daemon can and nobody else does.
std::uint16_t reserve_port(const UniqueFd& socket) {
  const int yes = 1;
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  if (::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      ::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    throw std::runtime_error("cannot reserve a port for LTTng's agents");
  }
  return ntohs(address.sin_port);
}

}  // namespace

LttngPeer::LttngPeer() {
  ::chmod(home_.path().c_str(), 0777);
  const UniqueFd port(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  daemon_.emplace(start({"sh", "-c", kStartAndSayReady, std::to_string(reserve_port(port))}));
  if (daemon_->read_line() != "ready") {
    throw std::runtime_error("lttng-sessiond did not start: " + daemon_->wait().err);
  }
}

Process LttngPeer::start(const Arguments& command) const {
  Arguments whole;
  if (::geteuid() == 0) {
    whole = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=keep"};
  }
  whole.insert(whole.end(), command.begin(), command.end());
  return Process(whole,
                 {"LTTNG_HOME=" + home_.path(), "HOME=" + home_.path(), "LD_LIBRARY_PATH",
                  "LTTNG_UST_REGISTER_TIMEOUT=30000", "LTTNG_UST_PYTHON_REGISTER_TIMEOUT=30000"});
}

Finished LttngPeer::run_inside(const Arguments& command) const { return start(command).wait(); }

std::string LttngPeer::record(Arguments rule, const Arguments& command) {
  const std::string name = "trace-" + std::to_string(++traces_);
  rule.insert(rule.begin(), {"/usr/bin/lttng", "-n", "enable-event"});
  for (const Arguments& step : {Arguments{"/usr/bin/lttng", "-n", "create", name, "-o", path(name)},
                                rule,
                                {"/usr/bin/lttng", "-n", "start"},
                                command,
                                {"/usr/bin/lttng", "-n", "destroy"}}) {
    const Finished finished = run_inside(step);
    EXPECT_EQ(finished.status, 0) << testing::PrintToString(step) << finished.err;
  }
  return path(name);
}

}  // namespace ringtail::test
