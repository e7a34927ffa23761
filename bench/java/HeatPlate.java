/** Relaxes the temperature of a plate until it hardly changes. The grids are fields. */
public class HeatPlate {
  private final int size;
  private double[] now;
  private double[] next;

  HeatPlate(int size) {
    this.size = size;
    now = new double[size * size];
    for (int x = 0; x < size; x++) now[x] = 100.0 * x * (size - x) / (size * size);
    next = now.clone();
  }

  private int at(int y, int x) {
    return y * size + x;
  }

  double step() {
    double change = 0;
    for (int y = 1; y < size - 1; y++) {
      for (int x = 1; x < size - 1; x++) {
        double mean =
            0.25 * (now[at(y - 1, x)] + now[at(y + 1, x)] + now[at(y, x - 1)] + now[at(y, x + 1)]);
        change = Math.max(change, Math.abs(mean - now[at(y, x)]));
        next[at(y, x)] = mean;
      }
    }
    double[] old = now;
    now = next;
    next = old;
    return change;
  }

  public static void main(String[] args) {
    HeatPlate plate = new HeatPlate(500);
    int steps = 1;
    while (plate.step() > 0.004) steps++;
    System.out.println(steps + " " + java.util.Arrays.hashCode(plate.now));
  }
}
