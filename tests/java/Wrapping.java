/** Integers wrap, and shifts take their count modulo the width. */
class Wrapping extends Hazards {
  static void run() {
    int[] a = ints(N), b = new int[N];
    long[] wide = new long[N];
    int sum = Integer.MAX_VALUE;
    for (int i = 0; i < N; i++) { // native
      int x = a[i];
      b[i] = (x + 1 > x ? x * 31 : -x) + (x << i) + (x >> i) + (x >>> -i) + Math.abs(x << 31);
      wide[i] = ((long) x << i) * x + ((long) x >>> i) + i * 100003 + Integer.rotateLeft(x, i);
      sum += x * 2 / 2 + Integer.bitCount(x) + Long.bitCount(wide[i]);
    }
    show(b, wide, sum);
  }
}
