/* Economics: value iteration for a household that saves against income risk. */
#include <math.h>
#include <stdio.h>
enum { WEALTH = 900, INCOME = 7 };
static double value[INCOME][WEALTH], expected[INCOME][WEALTH], updated[INCOME][WEALTH];
static double grid[WEALTH], wage[INCOME], chance[INCOME][INCOME];
static int policy[INCOME][WEALTH];
static double utility(double c) { return -1 / c; }
int main(void) {
  for (int a = 0; a < WEALTH; a++) grid[a] = 30.0 * a * a / WEALTH / WEALTH;
  for (int z = 0; z < INCOME; z++) {
    wage[z] = exp(0.3 * (z - 3));
    for (int y = 0; y < INCOME; y++) chance[z][y] = y == z ? 0.7 : 0.05;
  }
  double change;
  int rounds = 0;
  do {
    for (int z = 0; z < INCOME; z++)
      for (int a = 0; a < WEALTH; a++) {
        expected[z][a] = 0;
        for (int y = 0; y < INCOME; y++) expected[z][a] += chance[z][y] * value[y][a];
      }
    for (int z = 0; z < INCOME; z++)
      for (int a = 0; a < WEALTH; a++) {
        double best = -1e300;
        for (int b = 0; b < WEALTH; b++) {
          double c = 1.03 * grid[a] + wage[z] - grid[b];
          if (c <= 0) break;
          double v = utility(c) + 0.94 * expected[z][b];
          if (v > best) { best = v; policy[z][a] = b; }
        }
        updated[z][a] = best;
      }
    change = 0;
    for (int z = 0; z < INCOME; z++)
      for (int a = 0; a < WEALTH; a++) {
        change = fmax(change, fabs(updated[z][a] - value[z][a]));
        value[z][a] = updated[z][a];
      }
    rounds++;
  } while (change > 1e-4);
  printf("%d %.17g %d\n", rounds, value[3][100], policy[5][400]);
}
