/** An inlined method is only right for the class that it was taken from. */
class VirtualCalls extends Hazards {
  static class Curve {
    double slope = 3;

    double at(double x) {
      return x / slope;
    }
  }

  static class Bent extends Curve {
    @Override
    double at(double x) {
      return x < 0 ? 0 : super.at(x);
    }
  }

  static void apply(Curve curve, double[] a) {
    for (int i = 0; i < a.length; i++) a[i] = curve.at(a[i]); // native, unsuited
  }

  static void run() {
    double[] a = doubles(N);
    attempt(() -> apply(new Curve(), a), a);
    attempt(() -> apply(new Bent(), a), a);
    attempt(() -> apply(null, a), a);
  }
}
