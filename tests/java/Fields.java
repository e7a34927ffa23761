/** Fields are read before a loop and written after it, unless that would show. */
class Fields extends Hazards {
  int count, position;
  byte small;
  static long total;
  volatile int limit = N;

  int next() {
    return ++position;
  }

  void tally(int[] a, int[] out) {
    for (int i = 0; i < a.length; i++) { // native
      if (a[i] % 3 > 0) count++;
      total += a[i];
      small = (byte) a[i];
      out[i] = position + 2 * next() + position;
    }
  }

  void tallyBoth(int[] a, Fields other) {
    for (int i = 0; i < a.length; i++) { // bytecode
      count += a[i] % 3;
      other.count ^= a[i];
    }
    for (int i = 0; i < limit; i++) a[i] /= 3; // bytecode
  }

  static void run() {
    Fields fields = new Fields();
    int[] out = new int[N];
    fields.tally(ints(N), out);
    fields.tallyBoth(ints(N), fields);
    show(fields.count, fields.position, fields.small, total, out);
  }
}
