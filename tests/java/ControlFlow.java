/** Jumps, switches and scratch arrays inside a loop. */
class ControlFlow extends Hazards {
  static int classify(int value) {
    switch (value & 7) {
      case 0:
        return 1;
      case 1:
        value /= 3;
      case 2:
        value += 5;
        break;
      default:
        if (value < 0) return -1;
    }
    return value % 11;
  }

  static void windows(int[] a, int[] out, int width) {
    for (int i = 0; i < a.length - width; i++) { // native, refused
      int[] window = new int[width];
      for (int k = 1; k < width; k++) window[k] += window[k - 1] + a[i + k] / 5;
      out[i] = window[window.length - 1];
    }
  }

  static void run() {
    int[] a = ints(N), out = new int[N];
    rows:
    for (int i = 0; i < N; i++) { // native
      int turns = 0;
      do {
        if (a[i] % 5 == turns) continue rows;
        if (a[i] % 7 == turns) break;
        out[i] += classify(a[i] + turns);
      } while (++turns < 4);
      out[i] -= turns;
    }
    show(out);
    for (int width : new int[] {6, 0, -1}) attempt(() -> windows(a, out, width), out);
  }
}
