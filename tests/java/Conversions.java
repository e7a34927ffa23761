/** Conversions to integers saturate, and a NaN gives zero. */
class Conversions extends Hazards {
  static void run() {
    double[] edges = {
      Double.NaN, 1e300, -1e300, 1 / 0.0, -1 / 0.0, 0x1p31, -0x1p31, 0x1p31 - 0.5, -0x1p31 - 1,
      0x1p63, -0x1p63, 0.49999999999999994, -0.5, 2.5, -2.5, 0x1p52 + 1, -0.0, 8388609, 300.7
    };
    double[] a = new double[N];
    java.util.Arrays.setAll(a, i -> edges[i % edges.length]);
    int[] ints = new int[N];
    long[] longs = new long[N];
    float[] floats = new float[N];
    for (int i = 0; i < N; i++) { // native
      float single = (float) a[i];
      ints[i] = (int) a[i] + 3 * (int) single + 5 * (byte) a[i] + 7 * Math.round(single);
      longs[i] = (long) a[i] + 3 * (long) single + 5 * Math.round(a[i]);
      floats[i] = (float) longs[i] + ints[i];
    }
    show(ints, longs, floats);
  }
}
