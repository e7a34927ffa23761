/** Blurs a picture of packed pixels, repeating those at its edges. */
public class PhotoBlur {
  static int clamp(int value, int low, int high) {
    return Math.max(low, Math.min(value, high));
  }

  static int[] blur(int[] pixels, int width, int height, float[] weights) {
    int[] blurred = new int[pixels.length];
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        float red = 0, green = 0, blue = 0;
        for (int dy = -2; dy <= 2; dy++) {
          for (int dx = -2; dx <= 2; dx++) {
            int pixel = pixels[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            float weight = weights[dy + 2] * weights[dx + 2];
            red += weight * (pixel >> 16 & 255);
            green += weight * (pixel >> 8 & 255);
            blue += weight * (pixel & 255);
          }
        }
        blurred[y * width + x] = (int) red << 16 | (int) green << 8 | (int) blue;
      }
    }
    return blurred;
  }

  public static void main(String[] args) {
    int width = 1600, height = 1200;
    int[] pixels = new int[width * height];
    for (int at = 0; at < pixels.length; at++) pixels[at] = (at * 0x9e3779b1) >>> 8;
    float[] weights = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
    for (int pass = 0; pass < 3; pass++) pixels = blur(pixels, width, height, weights);
    System.out.println(java.util.Arrays.hashCode(pixels));
  }
}
