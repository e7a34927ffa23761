import java.util.Arrays;

/**
 * Runs the hazards that its arguments name, and has what they share. A comment after the head of a
 * loop says what must become of it; tests/tools/java_hazards.py lists the words.
 */
public class Hazards {
  /** Enough iterations for native code and threads. */
  static final int N = 300000;

  static double[] doubles(int count) {
    double[] values = new double[count];
    Arrays.setAll(values, at -> 1.0 / (at % 97 + 1) - 0.2);
    return values;
  }

  static int[] ints(int count) {
    int[] values = new int[count];
    Arrays.setAll(values, at -> (at * 0x9e3779b1) ^ (at >> 3));
    return values;
  }

  static double[][] table(int rows, int columns) {
    double[][] values = new double[rows][];
    Arrays.setAll(values, row -> Arrays.copyOfRange(doubles(columns + row), row, columns + row));
    return values;
  }

  static void show(Object... values) {
    for (Object value : values) {
      boolean isArray = value != null && value.getClass().isArray();
      System.out.print((isArray ? Arrays.deepHashCode(new Object[] {value}) : value) + " ");
    }
    System.out.println();
  }

  /** Shows what `action` throws and from where, and then the state that it leaves. */
  static void attempt(Runnable action, Object... state) {
    try {
      action.run();
    } catch (RuntimeException error) {
      show(error, error.getStackTrace()[0], error.getStackTrace()[1]);
    }
    show(state);
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    // Enough work for the library to be loaded.
    long sum = 0;
    for (int i = 0; i < 30000000; i++) sum += (long) i * i % 7; // native
    show(sum);
    for (String name : args) {
      show(name);
      Class.forName(name).getDeclaredMethod("run").invoke(null);
    }
  }
}
