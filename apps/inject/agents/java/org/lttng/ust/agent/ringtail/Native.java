package org.lttng.ust.agent.ringtail;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.lttng.ust.agent.context.IContextInfoRetriever;

/** The way to libringtail. Not for use by programs. */
public final class Native {
  // The values of enum ringtail_value_kind.
  private static final byte SIGNED = 1;
  private static final byte FLOAT = 3;
  private static final byte STRING = 4;

  private static final Map<Integer, IContextInfoRetriever> RETRIEVERS = new ConcurrentHashMap<>();
  private static final AtomicInteger LAST_PROVIDER = new AtomicInteger();
  private static boolean loaded;

  private Native() {}

  /** Loads the library that is installed with this jar, or else one in java.library.path. */
  public static synchronized void load() throws IOException {
    if (loaded) {
      return;
    }
    try {
      File installed = besideJar("../lib/libringtail-agent.so.0");
      if (installed != null && installed.exists()) {
        System.load(installed.getCanonicalPath());
      } else {
        System.loadLibrary("ringtail-agent");
      }
    } catch (UnsatisfiedLinkError error) {
      throw new IOException("cannot load Ringtail's agent library: " + error.getMessage(), error);
    }
    loaded = true;
  }

  private static File besideJar(String path) throws IOException {
    CodeSource source = Native.class.getProtectionDomain().getCodeSource();
    if (source == null || source.getLocation() == null) {
      return null;
    }
    try {
      return new File(new File(source.getLocation().toURI()).getCanonicalFile().getParent(), path);
    } catch (URISyntaxException | IllegalArgumentException notAFile) {
      return null;
    }
  }

  /** Returns the texts in UTF-8, each followed by a zero byte. */
  static byte[] textList(String... texts) {
    StringBuilder list = new StringBuilder(256);
    for (String text : texts) {
      list.append(text == null ? "(null)" : text.replace("\0", "\\0")).append('\0');
    }
    return list.toString().getBytes(StandardCharsets.UTF_8);
  }

  /** Makes a retriever supply $app.NAME:*. Returns its number, or 0 if the name is refused. */
  public static int addRetriever(String name, IContextInfoRetriever retriever) {
    int provider = LAST_PROVIDER.incrementAndGet();
    RETRIEVERS.put(provider, retriever);
    if (addProvider(textList(name), provider)) {
      return provider;
    }
    RETRIEVERS.remove(provider);
    return 0;
  }

  /** Undoes {@link #addRetriever}. */
  public static void removeRetriever(String name, int provider) {
    removeProvider(textList(name));
    RETRIEVERS.remove(provider);
  }

  /** Called by the library while a record is written. */
  private static byte[] context(int provider, String key) {
    Object value = RETRIEVERS.get(provider).retrieveContextInfo(key);
    if (value == null) {
      return null;
    }
    ByteBuffer number = ByteBuffer.allocate(1 + Long.BYTES).order(ByteOrder.nativeOrder());
    if (value instanceof Double || value instanceof Float) {
      return number.put(FLOAT).putDouble(((Number) value).doubleValue()).array();
    }
    if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      return number.put(SIGNED).putLong(((Number) value).longValue()).array();
    }
    if (value instanceof Boolean) {
      return number.put(SIGNED).putLong((Boolean) value ? 1 : 0).array();
    }
    return textList((char) STRING + value.toString());
  }

  static native long site(byte[] event, byte[] logger, int level);

  static native void announce(byte[] event, byte[] loggers);

  static native boolean isArmed(long site);

  static native void emit(long site, byte[] texts, long first, long second, long third);

  private static native boolean addProvider(byte[] name, int provider);

  private static native void removeProvider(byte[] name);
}
