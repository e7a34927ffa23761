/** The distribution of a Markov chain after many steps, by squaring its matrix. */
public class MatrixPowers {
  static double[][] multiply(double[][] a, double[][] b) {
    int n = a.length;
    double[][] c = new double[n][n];
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < n; k++) {
        for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
      }
    }
    return c;
  }

  public static void main(String[] args) {
    int n = 700;
    double[][] chain = new double[n][n];
    for (int i = 0; i < n; i++) {
      double total = 0;
      for (int j = 0; j < n; j++) total += chain[i][j] = 1.0 / (1 + Math.abs(i - j) + (i * j) % 7);
      for (int j = 0; j < n; j++) chain[i][j] /= total;
    }
    for (int step = 0; step < 5; step++) chain = multiply(chain, chain);
    double moment = 0;
    for (int j = 0; j < n; j++) moment += j * chain[3][j];
    System.out.println(moment + " " + java.util.Arrays.deepHashCode(chain));
  }
}
