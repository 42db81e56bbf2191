#include "apps/relay/lake_feeder.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>

#include "protocol/os/exec.hpp"

namespace ringtail::relay {
namespace {

using namespace std::chrono_literals;

/// By then, a session that was cut off before this relay started counts as given up.
constexpr auto kSecondLookAfter = 10min;
constexpr auto kFirstRetryAfter = 10s;
constexpr auto kLongestRetryAfter = 1h;
constexpr std::size_t kMostInOneRun = 256;

/// The child ends with the thread that calls this.
pid_t start_in_background(const Words& command) {
  const std::vector<char*> arguments = exec_vector(command);
  const pid_t child = ::fork();
  if (child == 0) {
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::setpriority(PRIO_PROCESS, 0, 10);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    ::execv(arguments[0], arguments.data());
    ::_exit(127);
  }
  return child;
}

}  // namespace

Result<std::unique_ptr<LakeFeeder>> LakeFeeder::open(const Options& options) {
  std::error_code ignored;
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("ringtail-sql");
  if (::access(program.c_str(), X_OK) != 0) {
    return fail(ErrorCode::not_found,
                "--lake needs DuckDB: install the package ringtail-sql, or build with ./dev where "
                "micromamba, mamba or conda is in PATH");
  }
  auto feeder = std::make_unique<LakeFeeder>();
  feeder->output_ = options.output;
  feeder->command_ = {program, "lake", "add", "--finished"};
  if (options.lake_keep) {
    feeder->command_.push_back("--keep=" + *options.lake_keep);
  }
  feeder->command_.push_back(std::filesystem::absolute(options.lake, ignored));
  // With no directory, the run only makes the lake.
  RINGTAIL_TRY(feeder->run_on({}));
  return feeder;
}

LakeFeeder::~LakeFeeder() {
  if (thread_.joinable()) {
    {
      const std::scoped_lock lock(mutex_);
      deadline_ = Clock::now() + 30s;
    }
    changed_.notify_all();
    thread_.join();
  }
}

void LakeFeeder::start() {
  add(output_);
  thread_ = std::thread([this] { work(); });
}

void LakeFeeder::add(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  waiting_.insert(directory);
  changed_.notify_all();
}

void LakeFeeder::work() {
  Clock::time_point next_look = Clock::now() + kSecondLookAfter;
  Clock::duration retry_after = kFirstRetryAfter;
  std::unique_lock lock(mutex_);
  // Runs go round the directories in order, so that no host waits for ever behind busier ones.
  for (std::string last; !deadline_ || (!waiting_.empty() && Clock::now() < *deadline_);) {
    changed_.wait_until(lock, next_look, [&] { return deadline_ || !waiting_.empty(); });
    if (Clock::now() >= next_look) {
      waiting_.insert(output_);
      next_look = Clock::now() + 24h;
    }
    Words directories;
    while (!waiting_.empty() && directories.size() < kMostInOneRun) {
      const auto next = waiting_.upper_bound(last);
      last = waiting_.extract(next != waiting_.end() ? next : waiting_.begin()).value();
      directories.push_back(last);
    }
    lock.unlock();
    const Result<> added = directories.empty() ? Result<>() : run_on(directories);
    if (!added) {
      std::fprintf(stderr, "ringtail-relayd: %s; it will be tried again\n",
                   added.error().message.c_str());
      next_look = std::min(next_look, Clock::now() + retry_after);
    }
    if (std::ranges::count(directories, output_) > 0) {
      retry_after =
          added ? kFirstRetryAfter : std::min<Clock::duration>(2 * retry_after, kLongestRetryAfter);
    }
    lock.lock();
  }
}

Result<> LakeFeeder::run_on(const Words& directories) {
  Words command = command_;
  command.insert(command.end(), directories.begin(), directories.end());
  const pid_t child = start_in_background(command);
  if (child < 0) {
    return fail_errno("cannot run " + quote(command[0]));
  }
  int status = -1;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    std::this_thread::sleep_for(20ms);
    if (const std::scoped_lock lock(mutex_); deadline_ && Clock::now() >= *deadline_) {
      ::kill(child, SIGKILL);
    }
  }
  return status == 0 ? Result<>()
                     : fail(ErrorCode::system, "cannot add to the lake " + quote(command_.back()));
}

}  // namespace ringtail::relay
