package org.lttng.ust.agent;

/** A handler or appender that records into traces. */
public interface ILttngHandler {
  /** Returns how many records it has passed to the tracer. */
  long getEventCount();

  /** Stops recording. */
  void close();
}
