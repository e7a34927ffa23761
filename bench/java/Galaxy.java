import java.util.Arrays;
import java.util.Random;

/** Stars that attract each other, by direct summation. */
public class Galaxy {
  static final int STARS = 3000;
  static final double STEP = 1e-3;

  final double[] x = new double[STARS], y = new double[STARS], z = new double[STARS];
  final double[] vx = new double[STARS], vy = new double[STARS], vz = new double[STARS];
  final double[] mass = new double[STARS];

  void advance() {
    for (int i = 0; i < STARS; i++) {
      double ax = 0, ay = 0, az = 0;
      for (int j = 0; j < STARS; j++) {
        double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        double square = dx * dx + dy * dy + dz * dz + 1e-4;
        double pull = mass[j] / (square * Math.sqrt(square));
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
      }
      vx[i] += STEP * ax;
      vy[i] += STEP * ay;
      vz[i] += STEP * az;
    }
    for (int i = 0; i < STARS; i++) {
      x[i] += STEP * vx[i];
      y[i] += STEP * vy[i];
      z[i] += STEP * vz[i];
    }
  }

  public static void main(String[] args) {
    Galaxy galaxy = new Galaxy();
    Random random = new Random(1);
    for (int i = 0; i < STARS; i++) {
      galaxy.x[i] = random.nextGaussian();
      galaxy.y[i] = random.nextGaussian();
      galaxy.z[i] = 0.1 * random.nextGaussian();
      galaxy.mass[i] = random.nextDouble() / STARS;
    }
    for (int step = 0; step < 12; step++) galaxy.advance();
    System.out.println(galaxy.x[7] + " " + Arrays.hashCode(galaxy.vz));
  }
}
