/** Nothing is fused or regrouped, and comparisons mind NaNs. */
class StrictArithmetic extends Hazards {
  static void run() {
    double[] a = doubles(N), b = new double[N];
    float[] c = new float[N];
    a[5] = Double.NaN;
    a[6] = Double.MIN_VALUE;
    for (int i = 1; i < N; i++) { // native
      b[i] = a[i] * a[i - 1] - 0.1 * a[i] + a[i] / 3 + a[i] % 0.03 + Math.fma(a[i], a[i], -0.3);
      c[i] = (float) a[i] * 0.1f + 1e-3f;
      if (!(a[i] < 0)) c[i] = 1;
      if (a[i] >= 0.5 || a[i] != a[i - 1] && !(a[i] > -0.1)) c[i] -= 2;
    }
    double sum = 0;
    for (int i = 7; i < N; i++) sum += a[i]; // bytecode
    show(b, c, sum);
  }
}
