/** Java's minimum and maximum know NaNs and signed zeros. Its sine is not C's. */
class MathFunctions extends Hazards {
  static void extremes(double[] a) {
    double most = -0.0;
    float least = 0;
    for (int i = 0; i < a.length; i++) { // native
      most = Math.max(most, a[i]);
      least = Math.min((float) -a[i], least);
    }
    show(most, least);
  }

  static void run() {
    double[] edges = {0.0, -0.0, Double.NaN, 1.5, -2.5, -1 / 0.0, 1e-310};
    double[] a = new double[N], low = new double[N], high = new double[N], rest = new double[N];
    java.util.Arrays.setAll(a, i -> edges[(i + i / 7 * i) % 7 < 0 ? 0 : (i + i / 7 * i) % 7]);
    for (int i = 1; i < N; i++) { // native
      low[i] = Math.min(a[i], a[i - 1]);
      high[i] = Math.max(a[i], a[i - 1]);
      rest[i] = Math.signum(a[i]) * Math.rint(a[i]) * Math.floor(a[i - 1]) * Math.pow(a[i], 2);
    }
    show(low, high, rest);
    extremes(a);
    extremes(new double[N]);
    extremes(doubles(N));
    for (int i = 0; i < N; i++) rest[i] = Math.sin(i) + Math.exp(1.0 / i); // bytecode
    show(rest);
  }
}
