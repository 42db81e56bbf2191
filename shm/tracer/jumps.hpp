#pragma once

#include <csetjmp>

namespace ringtail::tracer {

/// Before a longjmp: ends the thread's events if it leaves them, as one out of a signal handler
/// can. A half-made record is never committed, so only the read section needs ending.
void before_jump(const __jmp_buf_tag& target);

}  // namespace ringtail::tracer
