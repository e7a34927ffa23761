// RUN: %weftcc --weft-explain %s 2> %t.remarks %agrees && FileCheck %s < %t.remarks
// RUN: %weftcc -march=native %s %agrees
// RUN: %weftcc --weft-schedule=reverse %s %agrees
#include <stdio.h>
static unsigned char a[700 * 611], b[700 * 611];
static volatile int widths[] = {611, 5, 1};

static int clamp(int v, int high) { return v < 0 ? 0 : v > high ? high : v; }

static void filter(unsigned char *out, const unsigned char *in, int h, int w, int r, int dx, int dy) {
  // CHECK: [[@LINE+2]]:3: remark: parallel: specialized for the constants that callers pass
  // CHECK: [[@LINE+2]]:5: remark: serial: {{.*}}borders peeled; iterations run as vector lanes
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int t = -r; t <= r; t++) sum += (t + 9) * in[clamp(y + t * dy, h - 1) * w + clamp(x + t * dx, w - 1)];
      out[y * w + x] = (unsigned char)((sum - 9000) / (r * r - 5) + (sum * 2654435761u) % (unsigned)w);
    }
}

int main(void) {
  unsigned hash = 0;
  for (int i = 0; i < 700 * 611; i++) a[i] = (unsigned char)(i * 37 + i / 600);
  for (int k = 0; k < 3; k++) {
    filter(b, a, 700, widths[k], 3, 1, 0);
    filter(a, b, 700, widths[k], 4 + k, 0, 1);
    filter(b, a, 700, widths[k], 2, widths[2], -widths[2]);
    for (int i = 0; i < 700 * 611; i++) hash = hash * 33 + b[i];
  }
  printf("%u\n", hash);
  return 0;
}
