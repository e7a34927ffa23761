/* Sizes that one path changes, a null record that no branch reads, and a divisor of zero. */
#include <stdio.h>
enum { N = 500 };
struct view { int step; double *data; };
static double a[N][N];
static int radius = 2, shift = 1;
static void widen(int *value) { *value += 3; }
static void blur(int passes) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N - 20; j++) a[i][j] = (a[i][j + radius] + a[i][j + shift]) / passes;
}
static void (*volatile indirect)(int) = blur;
void copyLarge(const struct view *from, int rows, int parts) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < N; j++)
      if (a[i][j] > 1e9) a[i][j] = from->data[i * from->step + j] + a[i][N / parts];
}
int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = i % 11;
  blur(2);
  widen(&radius), shift++;
  indirect(3);
  copyLarge(NULL, N, 0);
  printf("%a %a\n", a[7][9], a[N - 1][100]);
}
