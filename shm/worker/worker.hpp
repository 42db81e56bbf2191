#pragma once

// The threads that do what would block an actor.

#include <exception>
#include <memory>
#include <thread>
#include <utility>

#include "shm/worker/any_result.hpp"

namespace ringtail::worker {

/// What a thread does between commands.
class Routine {
 public:
  virtual ~Routine() = default;

  /// Does what is due, and sleeps until more is. It does not sleep if `wake` has been called since
  /// it last returned.
  virtual void work_and_sleep(bool after_commands) = 0;
  /// Any thread may call it.
  virtual void wake() = 0;
};

/// Takes the Result of a command's Reply, on the thread that has run it.
class ReplyTo {
 public:
  virtual ~ReplyTo() = default;
  virtual void take(AnyResult reply) = 0;
};

/// A command on its way to its model.
class Job {
 public:
  explicit Job(std::shared_ptr<ReplyTo> reply_to) : reply_to_(std::move(reply_to)) {}
  virtual ~Job() = default;

  void run() {
    AnyResult reply = carry_out();
    if (reply_to_) {
      reply_to_->take(std::move(reply));
    }
  }

 private:
  virtual AnyResult carry_out() = 0;
  std::shared_ptr<ReplyTo> reply_to_;
};

/// Runs jobs in the order they were pushed. Tests have one that they step by hand.
class JobQueue {
 public:
  JobQueue() = default;
  JobQueue(const JobQueue&) = delete;
  JobQueue& operator=(const JobQueue&) = delete;
  virtual ~JobQueue() = default;
  virtual void push(std::unique_ptr<Job> job) = 0;
};

/// It has the rights of the thread that starts it, and takes only the signals of its own faults.
class Thread : public JobQueue {
 public:
  /// Without a routine it sleeps until the next job.
  static Result<std::shared_ptr<Thread>> start(const char* name,
                                               std::shared_ptr<Routine> routine = nullptr);
  /// Runs the jobs that are left, then ends the thread.
  ~Thread() override;

  void push(std::unique_ptr<Job> job) override;
  /// The destructor will not wait, for a routine that is in a call which nothing can interrupt.
  void detach() { thread_.detach(); }

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

/// The way to a Model that only one thread may touch. A command is a struct with a member type
/// `Reply`, and the Model has `Result<Reply> handle(const Command&)` for it.
template <class Model>
class Worker {
 public:
  Worker(std::shared_ptr<JobQueue> thread, std::shared_ptr<Model> model)
      : thread_(std::move(thread)), model_(std::move(model)) {}

  template <class Command>
  void post(Command command, std::shared_ptr<ReplyTo> reply_to = nullptr) const {
    thread_->push(
        std::unique_ptr<Job>(new Posted<Command>(model_, std::move(command), std::move(reply_to))));
  }

 private:
  template <class Command>
  class Posted : public Job {
   public:
    Posted(std::shared_ptr<Model> model, Command command, std::shared_ptr<ReplyTo> reply_to)
        : Job(std::move(reply_to)), model_(std::move(model)), command_(std::move(command)) {}

   private:
    AnyResult carry_out() override {
      using Outcome = Result<typename Command::Reply>;
      try {
        // What the command holds is released before anybody hears that it is done.
        const Command command = std::move(command_);
        return AnyResult(Outcome(model_->handle(command)));
      } catch (const std::exception& error) {
        return AnyResult(Outcome(fail(ErrorCode::system, error.what())));
      }
    }

    std::shared_ptr<Model> model_;
    Command command_;
  };

  /// In this order, so that a model that is also the routine ends on its own thread.
  std::shared_ptr<JobQueue> thread_;
  std::shared_ptr<Model> model_;
};

}  // namespace ringtail::worker
