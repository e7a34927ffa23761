/** Bytes and shorts are signed, chars are not, and stores cut. */
class NarrowTypes extends Hazards {
  static void run() {
    int[] a = ints(N);
    byte[] bytes = new byte[N];
    char[] chars = new char[N];
    short[] shorts = new short[N];
    boolean[] flags = new boolean[N];
    for (int i = 0; i < N; i++) { // native
      bytes[i] = (byte) a[i];
      bytes[i] >>>= 1;
      chars[i] += bytes[i] * 300;
      shorts[i] = (short) (chars[i] / 3 - bytes[i]);
      flags[i] ^= shorts[i] < chars[i] && bytes[i] < 0;
    }
    show(bytes, chars, shorts, flags);
  }
}
