/** The Mandelbrot set, all in main. */
public class Fractal {
  static int escapeTime(double re, double im, int limit) {
    double x = 0, y = 0;
    int turns = 0;
    while (turns < limit && x * x + y * y <= 4) {
      double next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
      turns++;
    }
    return turns;
  }

  public static void main(String[] args) {
    int width = 1000, height = 800;
    int[][] picture = new int[height][width];
    for (int row = 0; row < height; row++) {
      for (int column = 0; column < width; column++) {
        picture[row][column] =
            escapeTime(-2 + 2.6 * column / width, -1.1 + 2.2 * row / height, 600);
      }
    }
    long total = 0;
    for (int[] row : picture) {
      for (int turns : row) total += turns;
    }
    System.out.println(total + " " + java.util.Arrays.deepHashCode(picture));
  }
}
