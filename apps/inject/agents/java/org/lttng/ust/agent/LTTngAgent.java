package org.lttng.ust.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.logging.Handler;
import java.util.logging.Logger;
import org.lttng.ust.agent.jul.LttngLogHandler;

/** LTTng's older interface: one handler on the root logger of java.util.logging. */
public final class LTTngAgent {
  private static LTTngAgent instance;

  private final Handler handler;

  private LTTngAgent(Handler handler) {
    this.handler = handler;
    Logger.getLogger("").addHandler(handler);
  }

  /** Attaches the handler, unless it is there already. */
  public static synchronized LTTngAgent getLTTngAgent() {
    if (instance == null) {
      try {
        instance = new LTTngAgent(new LttngLogHandler());
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
    return instance;
  }

  /** Takes the handler away. */
  public void dispose() {
    synchronized (LTTngAgent.class) {
      Logger.getLogger("").removeHandler(handler);
      handler.close();
      if (instance == this) {
        instance = null;
      }
    }
  }
}
