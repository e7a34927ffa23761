import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * Usage: WarmRun ROUNDS CLASS [ARGUMENT...]. Calls a main method again and again in one virtual
 * machine. Prints what the first round prints, and then the seconds of each round as an error line.
 */
public class WarmRun {
  public static void main(String[] args) throws ReflectiveOperationException {
    Method main = Class.forName(args[1]).getMethod("main", String[].class);
    StringBuilder times = new StringBuilder();
    for (int round = Integer.parseInt(args[0]); round > 0; round--) {
      long start = System.nanoTime();
      main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
      times.append((System.nanoTime() - start) / 1e9).append(' ');
      System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    }
    System.err.println(times);
  }
}
