/* The counter of a loop that lanes leave at different times is used afterwards, or used again. */
#include <stdio.h>
enum { N = 2000 };
static double x[N], y[N];
static int where[N];
int main(void) {
  for (int i = 0; i < N; i++) x[i] = i * 29 % 97;
  for (int i = 0; i < N; i++) {
    int k;
    double sum = 0;
    for (k = 0; k < N; k++) {
      sum += x[k] / (k + 1) * x[i];
      if (sum > 900) break;
    }
    where[i] = k;
  }
  for (int i = 0; i < N; i++) {
    int k = 0;
    for (int round = 1; round < 40; round++)
      for (; k < N; k++) {
        if (x[k] * x[i] > 200 * round) break;
        y[i] += x[k] / (round + x[i]);
      }
  }
  double check = 0;
  for (int i = 0; i < N; i++) check += (y[i] + where[i]) * (i % 7);
  printf("%a\n", check);
}
