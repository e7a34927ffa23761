import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Set;

/** Decides whether a loop runs as native code. Weft fills in the words between at signs. */
public final class WeftKernels {
  private static final boolean TAKES_ALL = @takes all@;
  private static final boolean IS_VERBOSE = Boolean.getBoolean("weft.verbose");
  /** In cycles, as in runtime/java.h. */
  private static final long LEAST_WORK = 40000;
  /** Loading the library takes about as long. */
  private static final long WORK_TO_LOAD = 20000000;
  /** In the order of weft_outcome. */
  private static final String[] OUTCOMES = {
    "ran as native code",
    "has too little work",
    "meets null, an empty table, or an unexpected or uninitialized class",
    "may throw or overflow",
    "was undone, since a check failed",
    "lacks memory or stack"
  };
  private static final int OUTCOME_BITS = 4;

  /** Threads share these without a lock, since a lost update only changes which code runs. */
  private static final int[] skips = new int[@count@];

  private static long workSeen;
  private static volatile boolean hasTried;
  private static boolean isLoaded;
  private static Set<String> told;

  private WeftKernels() {}

  private static long product(long a, long b) {
    return (long) Math.max(-0x1p58, Math.min((double) a * b, 0x1p58));
  }

  private static boolean isWorthTrying(int loop, long work) {
    if (work < LEAST_WORK && !TAKES_ALL) return false;
    if (skips[loop] > 0 && !TAKES_ALL) {
      skips[loop]--;
      return false;
    }
    if (!hasTried) {
      workSeen += work;
      if (workSeen < WORK_TO_LOAD && !TAKES_ALL) return false;
      load();
    }
    return isLoaded;
  }

  /** An answer holds an outcome, and how many of the next calls to leave to the bytecode. */
  private static long[] finish(int loop, String place, int answer, long[] results) {
    int outcome = answer & ((1 << OUTCOME_BITS) - 1);
    skips[loop] = answer >> OUTCOME_BITS;
    if (IS_VERBOSE) tell(place + ": the loop " + OUTCOMES[outcome]);
    return outcome == 0 ? results : null;
  }

  private static synchronized void tell(String message) {
    if (told == null) told = new HashSet<>();
    if (told.add(message)) System.err.println("weft: " + message);
  }

  private static synchronized void load() {
    if (hasTried) return;
    File folder = new File(System.getProperty("java.io.tmpdir"), "weft" + System.nanoTime());
    File copy = new File(folder, "@library@");
    boolean isOurs = false;
    try (InputStream in = WeftKernels.class.getResourceAsStream("@library@")) {
      if (in == null) throw new IOException("it is not in the jar");
      isOurs = folder.mkdir();
      // Nobody else may put a library of their own in its place.
      if (!isOurs || !makePrivate(folder) || !copy.createNewFile()) {
        throw new IOException("cannot write to " + folder.getParent());
      }
      try (OutputStream out = new FileOutputStream(copy)) {
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = in.read(buffer)) > 0; ) out.write(buffer, 0, count);
      }
      System.load(copy.getAbsolutePath());
      String objection = objection();
      if (objection != null) throw new IOException(objection);
      isLoaded = true;
    } catch (IOException | LinkageError | RuntimeException error) {
      if (IS_VERBOSE) tell("the native library is not used: " + error.getMessage());
    } finally {
      if (isOurs) {
        copy.delete();
        folder.delete();
      }
      hasTried = true;
    }
  }

  private static boolean makePrivate(File folder) {
    return folder.setWritable(false, false)
        && folder.setExecutable(false, false)
        && folder.setWritable(true, true)
        && folder.setExecutable(true, true);
  }

  /** Why this processor or virtual machine cannot run the kernels, or null. */
  private static native String objection();
@loops@}
