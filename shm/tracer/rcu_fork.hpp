#pragma once

// liburcu's three calls around fork. A program that uses liburcu makes them too, and its locks
// cannot be taken twice, so only the outermost of a thread's calls reach it.

#include "shm/tracer/thread_state.hpp"
#include "shm/tracer/wrapped_function.hpp"

namespace ringtail::tracer {

inline constinit WrappedFunction next_urcu_bp_before_fork{"urcu_bp_before_fork"};
inline constinit WrappedFunction next_urcu_bp_after_fork_parent{"urcu_bp_after_fork_parent"};
inline constinit WrappedFunction next_urcu_bp_after_fork_child{"urcu_bp_after_fork_child"};

/// Signals are blocked from here until one of the other two returns.
inline void rcu_before_fork() {
  if (this_thread.rcu_fork_depth++ == 0) {
    next_urcu_bp_before_fork.next<void()>()();
  }
}

inline void rcu_after_fork_in_parent() {
  if (--this_thread.rcu_fork_depth == 0) {
    next_urcu_bp_after_fork_parent.next<void()>()();
  }
}

inline void rcu_after_fork_in_child() {
  if (--this_thread.rcu_fork_depth == 0) {
    next_urcu_bp_after_fork_child.next<void()>()();
  }
}

}  // namespace ringtail::tracer
