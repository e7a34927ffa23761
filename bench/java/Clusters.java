import java.util.Arrays;
import java.util.Random;

/** k-means, over a small matrix class. */
public class Clusters {
  static class Matrix {
    private final float[] data;
    private final int rows, columns;

    Matrix(int rows, int columns) {
      this.rows = rows;
      this.columns = columns;
      data = new float[rows * columns];
    }

    int rows() {
      return rows;
    }

    int columns() {
      return columns;
    }

    float get(int row, int column) {
      return data[row * columns + column];
    }

    void set(int row, int column, float value) {
      data[row * columns + column] = value;
    }
  }

  static void assign(Matrix points, Matrix centres, int[] nearest) {
    for (int p = 0; p < points.rows(); p++) {
      float least = Float.POSITIVE_INFINITY;
      for (int c = 0; c < centres.rows(); c++) {
        float distance = 0;
        for (int d = 0; d < points.columns(); d++) {
          float gap = points.get(p, d) - centres.get(c, d);
          distance += gap * gap;
        }
        if (distance < least) {
          least = distance;
          nearest[p] = c;
        }
      }
    }
  }

  static Matrix meansOf(Matrix points, int[] nearest, int count) {
    Matrix means = new Matrix(count, points.columns());
    int[] members = new int[count];
    for (int c : nearest) members[c]++;
    for (int p = 0; p < points.rows(); p++) {
      int c = nearest[p];
      for (int d = 0; d < points.columns(); d++) {
        means.set(c, d, means.get(c, d) + points.get(p, d) / members[c]);
      }
    }
    return means;
  }

  public static void main(String[] args) {
    int count = 96;
    Matrix points = new Matrix(20000, 24);
    Random random = new Random(2);
    for (int at = 0; at < points.data.length; at++) points.data[at] = random.nextFloat();
    int[] nearest = new int[points.rows()];
    for (int p = 0; p < nearest.length; p++) nearest[p] = p % count;
    for (int round = 0; round < 12; round++) {
      assign(points, meansOf(points, nearest, count), nearest);
    }
    System.out.println(Arrays.hashCode(nearest));
  }
}
