package org.lttng.ust.agent.jul;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.lttng.ust.agent.ILttngHandler;
import org.lttng.ust.agent.ringtail.Domain;
import org.lttng.ust.agent.ringtail.Recorder;

/** Records what its loggers publish as lttng_jul:event. */
public class LttngLogHandler extends Handler implements ILttngHandler {
  private static final Formatter MESSAGES = new SimpleFormatter();

  private final Recorder recorder = new Recorder(Domain.JUL);

  /** Fails if the native library cannot be loaded. */
  public LttngLogHandler() throws IOException {
    recorder.open(LttngLogHandler::recordedLoggers);
  }

  private static Collection<String> recordedLoggers() {
    LogManager manager = LogManager.getLogManager();
    List<String> names = new ArrayList<>();
    for (String name : Collections.list(manager.getLoggerNames())) {
      if (isRecorded(manager.getLogger(name))) {
        names.add(name);
      }
    }
    return names;
  }

  private static boolean isRecorded(Logger logger) {
    return logger != null
        && (Arrays.stream(logger.getHandlers()).anyMatch(LttngLogHandler.class::isInstance)
            || (logger.getUseParentHandlers() && isRecorded(logger.getParent())));
  }

  @Override
  @SuppressWarnings("deprecation") // getLongThreadID needs Java 16, and the field has 32 bits.
  public void publish(LogRecord record) {
    if (record == null) {
      return;
    }
    String logger = Objects.toString(record.getLoggerName(), "");
    int level = record.getLevel().intValue();
    long site = recorder.armedSite(logger, level);
    if (site != 0 && isLoggable(record)) {
      recorder.emit(
          site,
          record.getMillis(),
          level,
          record.getThreadID(),
          MESSAGES.formatMessage(record),
          logger,
          record.getSourceClassName(),
          record.getSourceMethodName());
    }
  }

  @Override
  public long getEventCount() {
    return recorder.count();
  }

  /** Does nothing: a record is in the ring when {@link #publish} returns. */
  @Override
  public void flush() {}

  @Override
  public void close() {
    recorder.close();
  }
}
