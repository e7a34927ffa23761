/** Subscripts that come from data are checked as the loop runs. */
class Indirect extends Hazards {
  static void multiply(int[] starts, int[] columns, double[] x, double[] y) {
    for (int row = 0; row < y.length; row++) { // native, undone
      for (int k = starts[row]; k < starts[row + 1]; k++) y[row] += x[columns[k]] / 3;
    }
  }

  /** With wrong values, the inner loop would never end. */
  static void follow(int[] next, int[] lengths) {
    for (int start = 0; start < lengths.length; start++) { // native, undone
      for (int at = start % 40; at >= 0; at = next[at]) lengths[start]++;
    }
  }

  static void run() {
    int[] starts = new int[N / 10 + 1], columns = new int[N];
    java.util.Arrays.setAll(starts, row -> 10 * row);
    java.util.Arrays.setAll(columns, k -> k * 7 % 1000);
    double[] x = doubles(1000), y = new double[N / 10];
    attempt(() -> multiply(starts, columns, x, y), y);
    attempt(() -> multiply(starts, columns, new double[0], y), y);
    columns[N - 25] = -1;
    attempt(() -> multiply(starts, columns, x, y), y);

    int[] next = new int[40], lengths = new int[N];
    java.util.Arrays.setAll(next, at -> at - 1);
    attempt(() -> follow(next, lengths), lengths);
    next[0] = 99;
    attempt(() -> follow(next, lengths), lengths);
  }
}
