/** A null array or row throws where it is first used, and not at all if it is not. */
class Nulls extends Hazards {
  static void add(double[][] sums, double[] bias, int columns) {
    for (int i = 0; i < sums.length; i++) { // native, unsuited
      for (int j = 0; j < columns; j++) sums[i][j] = sums[i][j] * 0.7 / 3 + (bias == null ? 1 : bias[j]);
    }
  }

  static void run() {
    double[][] sums = table(200, 2000);
    attempt(() -> add(sums, doubles(2000), 2000), (Object) sums);
    attempt(() -> add(sums, null, 2000), (Object) sums);
    attempt(() -> add(null, doubles(2000), 2000));
    sums[150] = null;
    attempt(() -> add(sums, doubles(2000), 2000), (Object) sums);
    attempt(() -> add(sums, doubles(2000), 0), (Object) sums);
  }
}
