/* Operations research: stock control by dynamic programming, with random demand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  int cap = 600, most = 150, demands = 80, weeks = 52;
  double *cost = calloc(cap + 1, 8), *next = calloc(cap + 1, 8), *chance = malloc(demands * 8); int *order = malloc((cap + 1) * sizeof(int));
  for (int d = 0; d < demands; d++) chance[d] = 6.0 * (d + 1) * (demands - d) / demands / (demands + 1) / (demands + 2);
  for (int week = weeks; week > 0; week--) {
    for (int stock = 0; stock <= cap; stock++) {
      double best = 1e300;
      for (int q = 0; q <= most && stock + q <= cap; q++) {
        double c = q ? 40 + 2 * q : 0;
        for (int d = 0; d < demands; d++) { int left = stock + q - d; c += chance[d] * (left >= 0 ? 0.1 * left + next[left] : -9.0 * left + next[0]); }
        if (c < best) { best = c; order[stock] = q; }
      }
      cost[stock] = best;
    }
    memcpy(next, cost, (cap + 1) * 8);
  }
  printf("%.17g %d\n", cost[0], order[3]);
}
