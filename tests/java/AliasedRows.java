/** Two rows, of one table or of two, may be one array. */
class AliasedRows extends Hazards {
  static void multiply(double[][] a, double[][] b, double[][] c, int n) {
    for (int i = 0; i < n; i++) { // native
      for (int j = 0; j < n; j++) {
        for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j] * 0.01;
      }
    }
  }

  static void run() {
    int n = 150;
    double[][] a = table(n, n), b = table(n, n), c = table(n, n);
    attempt(() -> multiply(a, b, c, n), (Object) c);
    attempt(() -> multiply(a, b, a, n), (Object) a);
    c[100] = c[3];
    attempt(() -> multiply(a, b, c, n), (Object) c);
    c[100] = b[40];
    attempt(() -> multiply(a, b, c, n), b, c);
  }
}
