# Apart from the drain, so that programs that only read or recover traces do not load OpenSSL.
ringtail_library(remote
  SOURCES connection.cpp destinations.cpp dial.cpp ledger.cpp link.cpp outbox.cpp remote_output.cpp sender.cpp tls.cpp
  USES ringtail_drain ringtail_stream OpenSSL::SSL)
