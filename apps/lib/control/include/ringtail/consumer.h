/* Receives sessions' traces in place of the daemon's own writer. It is a part of libringtail-ctl,
 * and follows the conventions of <ringtail/control.h>.
 *
 * Writing each trace's latest metadata to TRACE/metadata, and appending each packet to
 * TRACE/STREAM, gives a CTF trace. The daemon never waits for a consumer: what it cannot hand over
 * in time is counted as lost. */
#ifndef RINGTAIL_CONSUMER_H
#define RINGTAIL_CONSUMER_H

#pragma GCC system_header
#include <ringtail/detail/enter.h>

#include <ringtail/control.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A listening socket, and the sessions that are sent to it. One thread at a time may use it. */
struct ringtail_ctl_consumer;

/* Makes the Unix socket `path`, for this user and root. It replaces one that nobody listens on. */
int ringtail_ctl_consumer_listen(const char* path, struct ringtail_ctl_consumer** consumer);

/* Also removes the socket. NULL is allowed. */
void ringtail_ctl_consumer_close(struct ringtail_ctl_consumer* consumer);

/* Sends the session to the consumer that listens at `path`. Only before it is first started. */
int ringtail_ctl_register_consumer(const struct ringtail_ctl_handle* handle, const char* path);

/* Later releases may add kinds; pass over those that you do not know. */
enum ringtail_ctl_delivery_kind {
  /* `data` is the whole of the trace's metadata. It comes before any packet that needs it. */
  RINGTAIL_CTL_METADATA,
  /* `data` is the stream's next CTF packet. */
  RINGTAIL_CTL_PACKET,
  /* The stream has ended. After a rotation or `clear`, a new one may have its name. */
  RINGTAIL_CTL_STREAM_END,
  /* The user has cleared the stream or, if `stream` is NULL, the whole trace. */
  RINGTAIL_CTL_CLEARED,
  /* All that came since the last rotation is the chunk whose name is in `data`. */
  RINGTAIL_CTL_CHUNK_END,
  /* The session has been destroyed, or the snapshot is complete. */
  RINGTAIL_CTL_SESSION_END
};

/* Its pointers last until the consumer's next call. */
struct ringtail_ctl_delivery {
  size_t size;
  int kind; /* ringtail_ctl_delivery_kind */
  const char* session RINGTAIL_ALIGNED_;
  const char* snapshot; /* such as "snapshot-1-20240131-235959-0"; NULL unless it is one */
  const char* trace;    /* such as "ust/uid/1000/64-bit", or NULL */
  const char* stream;   /* such as "channel0_3", or NULL */
  const void* data;
  size_t data_size;
  uint64_t events; /* in a packet */
};

/* Returns 1 and fills `delivery`, or returns 0 if nothing came within `timeout_ms` (negative: wait
 * for ever) or a signal was handled. What it returns counts as recorded, and never comes again. */
int ringtail_ctl_consumer_next(struct ringtail_ctl_consumer* consumer, int timeout_ms,
                               struct ringtail_ctl_delivery* delivery);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include <ringtail/detail/leave.h>

#endif
