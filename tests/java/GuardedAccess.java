/** A subscript that only a branch uses may be out of bounds elsewhere. */
class GuardedAccess extends Hazards {
  static void differences(double[] a, boolean[] wanted, double[] out) {
    for (int i = 0; i < a.length; i++) { // native, undone
      out[i] = wanted[i] ? a[i + 1] / a[i] : 1 / a[i];
    }
  }

  static void checked(double[] a, double[] out) {
    for (int i = 0; i < a.length; i++) { // native, undone
      if (a[i] > 10) throw new IllegalStateException("at " + i);
      out[i] += a[(i + 1) % a.length] / 7;
    }
  }

  static void run() {
    double[] a = doubles(N), out = new double[N];
    boolean[] wanted = new boolean[N];
    wanted[N / 2] = true;
    attempt(() -> differences(a, wanted, out), out);
    wanted[N - 1] = true;
    attempt(() -> differences(a, wanted, out), out);
    attempt(() -> checked(a, out), out);
    a[N / 3] = 11;
    attempt(() -> checked(a, out), out);
  }
}
