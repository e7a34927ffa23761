/** The code after a loop, and its handlers, see the variables as the loop left them. */
class Locals extends Hazards {
  static void search(double[] a, int count, int mode) {
    int i = 0, best = -1;
    long total = 0;
    float last = -1;
    try {
      for (; i < count; i++) { // native, refused
        last = (float) a[i] / 3;
        total += (long) (a[i] * 1e6);
      }
    } catch (ArrayIndexOutOfBoundsException error) {
      show("caught", i, total);
    } finally {
      show(i, last);
    }
    double most = -1;
    if (mode > 0) {
      for (int k = 0; k < a.length; k++) { // native
        if (a[k] / 3 > most) {
          most = a[k] / 3;
          best = k;
        }
      }
    } else {
      best = -2;
    }
    switch (mode) {
      case 0, 1, 2 -> show(total, best, most);
      default -> show(new StringBuilder(mode > 5 ? "large" : "small"));
    }
    switch (mode * 1000) {
      case 1000 -> show("one");
      case 7000 -> show("seven");
      default -> show("other");
    }
  }

  static void run() {
    search(doubles(N), N, 1);
    search(doubles(N), N + 1, 0);
    search(doubles(N), N - 1, 7);
  }
}
