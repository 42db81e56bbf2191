package org.lttng.ust.agent.ringtail;

import java.io.IOException;
import java.util.Collection;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** What a handler and an appender have in common. Not for use by programs. */
public final class Recorder {
  /** Neither logging library tells of a new logger, so one thread looks each second. */
  private static final ScheduledThreadPoolExecutor LISTER = newLister();

  private final Domain domain;
  private final LongAdder count = new LongAdder();
  private ScheduledFuture<?> listing;
  private volatile boolean closed;

  /** Fails if the native library cannot be loaded. */
  public Recorder(Domain domain) throws IOException {
    Native.load();
    this.domain = domain;
  }

  private static ScheduledThreadPoolExecutor newLister() {
    ScheduledThreadPoolExecutor lister =
        new ScheduledThreadPoolExecutor(
            1,
            task -> {
              Thread thread = new Thread(task, "ringtail-loggers");
              thread.setDaemon(true);
              return thread;
            });
    lister.setRemoveOnCancelPolicy(true);
    lister.setKeepAliveTime(2, TimeUnit.SECONDS);
    lister.allowCoreThreadTimeOut(true);
    return lister;
  }

  /** Starts recording, and keeps `ringtail list` told of the names that `loggers` gives. */
  public synchronized void open(Supplier<Collection<String>> loggers) {
    close();
    closed = false;
    listing =
        LISTER.scheduleWithFixedDelay(() -> domain.announce(loggers.get()), 1, 1, TimeUnit.SECONDS);
  }

  /** Stops both. */
  public synchronized void close() {
    closed = true;
    if (listing != null) {
      listing.cancel(false);
    }
  }

  /** Returns the site of a logger's records at a level, or 0 if no session wants them. */
  public long armedSite(String logger, int level) {
    return closed ? 0 : domain.armedSite(logger, level);
  }

  /** Records an event from its three numbers and its texts, each in the order of the fields. */
  public void emit(long site, long first, long second, long third, String... texts) {
    count.increment();
    Native.emit(site, Native.textList(texts), first, second, third);
  }

  /** Returns how often {@link #emit} has been called. */
  public long count() {
    return count.sum();
  }
}
