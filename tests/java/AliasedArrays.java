/** Two variables or fields may name one array. */
class AliasedArrays extends Hazards {
  static double[] shared;

  static void smooth(double[] to) {
    for (int i = 1; i < to.length - 1; i++) to[i] = (shared[i - 1] + shared[i + 1]) / 3; // native
  }

  static void run() {
    shared = doubles(N);
    double[] other = new double[N];
    attempt(() -> smooth(other), other);
    attempt(() -> smooth(shared), shared);
  }
}
