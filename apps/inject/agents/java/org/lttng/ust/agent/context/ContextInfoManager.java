package org.lttng.ust.agent.context;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.lttng.ust.agent.ringtail.Native;

/** The program's retrievers of application contexts. */
public final class ContextInfoManager {
  private static final ContextInfoManager INSTANCE = new ContextInfoManager();

  private final Map<String, IContextInfoRetriever> retrievers = new ConcurrentHashMap<>();
  private final Map<String, Integer> providers = new HashMap<>();

  private ContextInfoManager() {}

  /** Fails if the native library cannot be loaded. */
  public static ContextInfoManager getInstance() throws IOException {
    Native.load();
    return INSTANCE;
  }

  /** Returns false if the name is taken, or cannot be that of a provider. */
  public synchronized boolean registerContextInfoRetriever(
      String name, IContextInfoRetriever retriever) {
    int provider = Native.addRetriever(name, retriever);
    if (provider != 0) {
      providers.put(name, provider);
      retrievers.put(name, retriever);
    }
    return provider != 0;
  }

  /** Returns false if no retriever has the name. */
  public synchronized boolean unregisterContextInfoRetriever(String name) {
    Integer provider = providers.remove(name);
    if (provider != null) {
      Native.removeRetriever(name, provider);
      retrievers.remove(name);
    }
    return provider != null;
  }

  /** Returns null if no retriever has the name. */
  public IContextInfoRetriever getContextInfoRetriever(String name) {
    return retrievers.get(name);
  }
}
