package org.lttng.ust.agent.log4j2;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Core;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.config.plugins.Plugin;
import org.apache.logging.log4j.core.config.plugins.PluginAttribute;
import org.apache.logging.log4j.core.config.plugins.PluginElement;
import org.apache.logging.log4j.core.config.plugins.PluginFactory;
import org.apache.logging.log4j.core.impl.Log4jContextFactory;
import org.lttng.ust.agent.ILttngHandler;
import org.lttng.ust.agent.ringtail.Domain;
import org.lttng.ust.agent.ringtail.Recorder;

/** Records as lttng_log4j2:event, or in the domain LOG4J as lttng_log4j:event. */
@Plugin(name = "Lttng", category = Core.CATEGORY_NAME, elementType = Appender.ELEMENT_TYPE)
public final class LttngLogAppender extends AbstractAppender implements ILttngHandler {
  private static final StackTraceElement NOWHERE = new StackTraceElement("", "", "", 0);

  private final Domain domain;
  private final Recorder recorder;

  private LttngLogAppender(String name, Domain domain, boolean ignoreExceptions, Filter filter)
      throws IOException {
    super(name, filter, null, ignoreExceptions, Property.EMPTY_ARRAY);
    this.domain = domain;
    recorder = new Recorder(domain);
  }

  /**
   * Returns null, and says why in Log4j's status log, if there is no name or the domain is neither
   * LOG4J2 (the default) nor LOG4J. Fails if the native library cannot be loaded.
   */
  @PluginFactory
  public static LttngLogAppender createAppender(
      @PluginAttribute("name") String name,
      @PluginAttribute("domain") String domain,
      @PluginAttribute("ignoreExceptions") Boolean ignoreExceptions,
      @PluginElement("Filter") Filter filter)
      throws IOException {
    boolean older = "LOG4J".equalsIgnoreCase(domain);
    if (name == null || !(older || domain == null || "LOG4J2".equalsIgnoreCase(domain))) {
      LOGGER.error("An Lttng appender needs a name, and LOG4J2 or LOG4J as its domain");
      return null;
    }
    return new LttngLogAppender(
        name, older ? Domain.LOG4J : Domain.LOG4J2, !Boolean.FALSE.equals(ignoreExceptions), filter);
  }

  /** Returns the number that Log4j 1 has for a level. */
  private static int olderNumber(Level level) {
    switch (level.getStandardLevel()) {
      case OFF:
        return Integer.MAX_VALUE;
      case FATAL:
        return 50000;
      case ERROR:
        return 40000;
      case WARN:
        return 30000;
      case INFO:
        return 20000;
      case DEBUG:
        return 10000;
      case TRACE:
        return 5000;
      default:
        return Integer.MIN_VALUE;
    }
  }

  private Collection<String> recordedLoggers() {
    List<String> names = new ArrayList<>();
    if (LogManager.getFactory() instanceof Log4jContextFactory) {
      Log4jContextFactory factory = (Log4jContextFactory) LogManager.getFactory();
      for (LoggerContext context : factory.getSelector().getLoggerContexts()) {
        for (Logger logger : context.getLoggers()) {
          if (isRecorded(logger.get())) {
            names.add(logger.getName());
          }
        }
      }
    }
    return names;
  }

  private boolean isRecorded(LoggerConfig config) {
    return config != null
        && (config.getAppenders().containsValue(this)
            || (config.isAdditive() && isRecorded(config.getParent())));
  }

  @Override
  public void append(LogEvent event) {
    String logger = Objects.toString(event.getLoggerName(), "");
    int level =
        domain == Domain.LOG4J ? olderNumber(event.getLevel()) : event.getLevel().intLevel();
    long site = recorder.armedSite(logger, level);
    if (site == 0) {
      return;
    }
    StackTraceElement source = event.getSource();
    source = source == null ? NOWHERE : source;
    recorder.emit(
        site,
        source.getLineNumber(),
        event.getTimeMillis(),
        level,
        event.getMessage() == null ? null : event.getMessage().getFormattedMessage(),
        logger,
        source.getClassName(),
        source.getMethodName(),
        source.getFileName(),
        event.getThreadName());
  }

  @Override
  public void start() {
    recorder.open(this::recordedLoggers);
    super.start();
  }

  @Override
  public boolean stop(long timeout, TimeUnit unit) {
    recorder.close();
    return super.stop(timeout, unit);
  }

  @Override
  public long getEventCount() {
    return recorder.count();
  }

  @Override
  public void close() {
    recorder.close();
  }
}
