/** A class is initialized at its first use, in the middle of a loop. */
class Initializers extends Hazards {
  static final double[] DATA = doubles(N);

  static class Late {
    static double factor = DATA[10];

    static {
      show("initializing");
    }
  }

  static void scale(int from) {
    for (int i = 0; i < N; i++) DATA[i] = DATA[i] / 3 + (i >= from ? Late.factor : 1); // native, unsuited
  }

  static void run() {
    scale(N);
    show("not yet");
    for (int round = 0; round < 60; round++) attempt(() -> scale(100));
    show(DATA);
  }
}
