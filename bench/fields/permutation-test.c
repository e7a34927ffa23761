/* Clinical statistics: a permutation test for every gene. */
#include <stdio.h>
#include <stdlib.h>
static double statistic(const double *x, const int *group, int n) {
  double sum[2] = {0, 0}, square[2] = {0, 0}; int count[2] = {0, 0};
  for (int i = 0; i < n; i++) {
    if (group[i]) { sum[1] += x[i]; square[1] += x[i] * x[i]; count[1]++; }
    else { sum[0] += x[i]; square[0] += x[i] * x[i]; count[0]++; }
  }
  double d = sum[1] / count[1] - sum[0] / count[0];
  return d * d / (square[0] / count[0] + square[1] / count[1]);
}
int main(void) {
  int genes = 1500, patients = 120, shuffles = 1000, significant = 0;
  double *level = malloc(sizeof(double) * genes * patients); int *groups = malloc(sizeof(int) * shuffles * patients);
  for (int i = 0; i < genes * patients; i++) level[i] = rand() % 1000 * 0.01;
  for (int i = 0; i < shuffles * patients; i++) groups[i] = rand() & 1;
  for (int g = 0; g < genes; g++) {
    double observed = statistic(level + g * patients, groups, patients); int beyond = 0;
    for (int s = 1; s < shuffles; s++) beyond += statistic(level + g * patients, groups + s * patients, patients) >= observed;
    if (beyond < shuffles / 20) significant++;
  }
  printf("%d\n", significant);
}
