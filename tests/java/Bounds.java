/** A subscript out of bounds throws after the same stores. */
class Bounds extends Hazards {
  static void shift(double[] from, double[] to, int first, int last, int offset) {
    for (int i = first; i <= last; i++) to[i] += 2 * from[i + offset]; // native, refused
  }

  static void unused(double[] a, double[] probed) {
    for (int i = 0; i < a.length; i++) { // native, refused
      a[i] = a[i] * 1.5 + 1;
      double ignored = probed[i];
    }
  }

  static void flat(double[] a, int rows, int columns, int stride) {
    for (int i = 0; i < rows; i++) { // native, refused
      for (int j = 0; j < columns; j++) a[i * stride + j] += i - 0.5 * j;
    }
  }

  static void run() {
    double[] a = doubles(N), b = new double[N];
    for (int offset : new int[] {0, 1, -1, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
      attempt(() -> shift(a, b, 0, N - 1, offset), b);
    }
    attempt(() -> shift(a, b, 5, Integer.MAX_VALUE, -5), b);
    attempt(() -> unused(a, b), a);
    attempt(() -> unused(a, new double[N - 1]), a);
    for (int stride : new int[] {500, 501, 499, -500, 1 << 30, Integer.MIN_VALUE}) {
      attempt(() -> flat(a, 600, 500, stride), a);
    }
  }
}
