/* State dumps: a program describes itself to each session that starts, so that a trace which
 * begins late still makes sense. */
#ifndef RINGTAIL_STATE_H
#define RINGTAIL_STATE_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Records events, which reach only the sessions that asked. It runs on libringtail's thread, which
 * has signals blocked and none of the program's descriptors, so it must use none of them. */
typedef void (*ringtail_state_callback)(void* data);

/* Calls `callback` whenever a session starts or is told to `regenerate statedump`, and once now,
 * on this thread, if a session is already recording the program. Both return 0 or a negated errno.
 * Once removal returns, the callback is not running on another thread. */
RINGTAIL_API int ringtail_state_add(ringtail_state_callback callback, void* data) RINGTAIL_NOTHROW;
RINGTAIL_API int ringtail_state_remove(ringtail_state_callback callback,
                                       void* data) RINGTAIL_NOTHROW;

#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
