ringtail_library(drain
  SOURCES buffer.cpp buffer_drain.cpp drain.cpp follower.cpp packet_stream.cpp rotation.cpp
          snapshot.cpp truncation_guard.cpp worker.cpp
  USES ringtail_ring ringtail_sinks Threads::Threads)
ringtail_hot(ringtail_drain)
