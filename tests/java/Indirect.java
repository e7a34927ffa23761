/** Subscripts that come from data are checked as the loop runs. */
class Indirect extends Hazards {
  static void multiply(int[] starts, int[] columns, double[] x, double[] y) {
    for (int row = 0; row < y.length; row++) { // native, undone
      for (int k = starts[row]; k < starts[row + 1]; k++) y[row] += x[columns[k]] / 3;
    }
  }

  /** With wrong values, the inner loop would never end. */
  static void follow(int[] next, int[] lengths, double[] weights) {
    for (int start = 0; start < 40; start++) { // native, undone
      for (int at = start; at >= 0; at = next[at]) lengths[start]++;
      for (int i = 0; i < weights.length; i++) weights[i] = weights[i] / 3 + 1;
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

    int[] next = new int[40], lengths = new int[40];
    java.util.Arrays.setAll(next, at -> at - 1);
    double[] weights = doubles(N);
    attempt(() -> follow(next, lengths, weights), lengths, weights);
    next[0] = 99;
    attempt(() -> follow(next, lengths, weights), lengths, weights);
  }
}
