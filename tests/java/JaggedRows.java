/** Rows have lengths of their own. */
class JaggedRows extends Hazards {
  static void sums(double[][] rows, double[] out) {
    for (int i = 0; i < rows.length; i++) { // native
      double sum = 0;
      for (double value : rows[i]) sum += value / 3;
      out[i] = sum + rows[i].length;
    }
  }

  static void scale(double[][] rows, int columns) {
    for (int i = 0; i < rows.length; i++) { // native, refused
      for (int j = 0; j < columns; j++) rows[i][j] /= 1.1;
    }
  }

  static void run() {
    double[][] rows = table(300, 2000);
    double[] out = new double[300];
    attempt(() -> sums(rows, out), out);
    rows[7] = doubles(3000);
    attempt(() -> sums(rows, out), out);
    attempt(() -> scale(rows, 2000), (Object) rows);
    rows[100] = doubles(1999);
    rows[200] = new double[0];
    attempt(() -> sums(rows, out), out);
    attempt(() -> scale(rows, 2000), (Object) rows);
  }
}
