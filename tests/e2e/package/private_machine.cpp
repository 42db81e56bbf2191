#include "tests/e2e/package/private_machine.hpp"

namespace ringtail::test {
namespace {

constexpr const char* kBoot = R"sh(
mount -t tmpfs -o mode=755 none /run
# A home below /var must not go under the overlay.
mkdir /run/home; mount --bind "$HOME" /run/home
for top in etc usr var; do
  mkdir -p /run/layers/$top/{upper,work}
  mount -t overlay -o lowerdir=/$top,upperdir=/run/layers/$top/upper,workdir=/run/layers/$top/work \
      none /$top
done
mount --bind /run/home "$HOME"
# The real machine's saved sessions must not be loaded.
mount --mkdir -t tmpfs -o mode=755 none /etc/ringtail
hostname box
ip link set lo up
exec "$@"
)sh";

const Arguments kEnterMachine{"unshare",      "--mount", "--net", "--uts", "--pid", "--mount-proc",
                              "--kill-child", "bash",    "-ec",   kBoot,   "boot"};
constexpr const char* kRootsPath = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

}  // namespace

std::string why_no_private_machine(const Tracing& tracing) {
  Arguments trial = kEnterMachine;
  // Root of a user namespace may have no other users.
  trial.insert(trial.end(), {"chown", "61001", "/run/layers"});
  const Finished tried = run(trial, {"HOME=" + tracing.path(""), kRootsPath});
  return tried.status == 0 ? "" : "cannot make a private machine: " + tried.err;
}

std::string run_on_private_machine(const Tracing& tracing, const std::string& script) {
  return run_script(tracing, "sudo() { \"$@\"; }\n" + script, {kRootsPath, "RINGTAIL_HOME"},
                    kEnterMachine);
}

}  // namespace ringtail::test
