/** Division throws at zero, and wraps at -1. */
class Division extends Hazards {
  static void byEach(int[] a, int[] by, int[] out) {
    for (int i = 0; i < a.length; i++) { // native, undone
      out[i] += a[i] / by[i] + a[i] % by[i] + Math.floorMod(a[i], by[i]) + Math.floorDiv(a[i], 7);
    }
  }

  static void byOne(int[] a, long by, int[] out) {
    for (int i = 0; i < a.length; i++) out[i] += (int) (((long) a[i] << 32) / by); // native, refused
  }

  static void run() {
    int[] a = ints(N), by = new int[N], out = new int[N];
    java.util.Arrays.setAll(by, i -> i % 50 + 1);
    a[9] = Integer.MIN_VALUE;
    attempt(() -> byEach(a, by, out), out);
    by[9] = -1;
    attempt(() -> byEach(a, by, out), out);
    by[N / 2] = 0;
    attempt(() -> byEach(a, by, out), out);
    for (long divisor : new long[] {3, -1, 0}) attempt(() -> byOne(a, divisor, out), out);
  }
}
