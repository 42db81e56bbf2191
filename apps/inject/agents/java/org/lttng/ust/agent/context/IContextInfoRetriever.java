package org.lttng.ust.agent.context;

/** Supplies the contexts $app.NAME:KEY, where NAME is what it was registered as. */
public interface IContextInfoRetriever {
  /**
   * Returns a number, a boolean, null for no value, or any object to be recorded as text. It runs
   * on the thread that logs, and what it logs itself is not recorded.
   */
  Object retrieveContextInfo(String key);
}
