package org.lttng.ust.agent.ringtail;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The event types that this process has declared in one domain. Not for use by programs. */
public enum Domain {
  JUL("lttng_jul:event"),
  LOG4J("lttng_log4j:event"),
  LOG4J2("lttng_log4j2:event");

  // Each declaration makes the daemon plan the whole process again, so their number is bounded.
  private static final int MOST_SITES = 256;
  private static final int MOST_ANNOUNCED = 512;
  private static final long[] NO_SITES = {};

  private final byte[] event;
  /** For each logger, pairs of a level and its site. An array is replaced, never changed. */
  private final Map<String, long[]> sites = new ConcurrentHashMap<>();

  private final Set<String> announced = new HashSet<>();
  private int siteCount;
  private volatile boolean full;
  private volatile long siteOfOtherLoggers;

  Domain(String event) {
    this.event = Native.textList(event);
  }

  /** Returns the site of a logger's records at a level, or 0 if no session wants them. */
  long armedSite(String logger, int level) {
    long site = knownSite(logger, level);
    if (site == 0) {
      site = full && siteOfOtherLoggers != 0 ? siteOfOtherLoggers : declare(logger, level);
    }
    return site != 0 && Native.isArmed(site) ? site : 0;
  }

  private long knownSite(String logger, int level) {
    long[] pairs = sites.getOrDefault(logger, NO_SITES);
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i] == level) {
        return pairs[i + 1];
      }
    }
    return 0;
  }

  private synchronized long declare(String logger, int level) {
    long site = knownSite(logger, level);
    if (site != 0) {
      return site;
    }
    site = full ? 0 : Native.site(event, Native.textList(logger), level);
    if (site == 0) {
      if (siteOfOtherLoggers == 0) {
        siteOfOtherLoggers = Native.site(event, null, 0);
      }
      site = siteOfOtherLoggers;
    }
    if (site != 0 && !full) {
      long[] known = sites.getOrDefault(logger, NO_SITES);
      long[] pairs = Arrays.copyOf(known, known.length + 2);
      pairs[known.length] = level;
      pairs[known.length + 1] = site;
      sites.put(logger, pairs);
      full = ++siteCount == MOST_SITES;
    }
    return site;
  }

  /** Makes loggers known to `ringtail list`. */
  synchronized void announce(Collection<String> loggers) {
    List<String> fresh = new ArrayList<>();
    for (String logger : loggers) {
      if (announced.size() < MOST_ANNOUNCED && announced.add(logger)) {
        fresh.add(logger);
      }
    }
    if (!fresh.isEmpty()) {
      Native.announce(event, Native.textList(fresh.toArray(new String[0])));
    }
  }
}
