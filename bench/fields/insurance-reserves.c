/* Insurance: reserves of a portfolio of policies under many interest scenarios. */
#include <stdio.h>
#include <stdlib.h>
struct policy { int age, term; double premium, benefit; };
static double mortality[130];
static double reserve(const struct policy *p, const double *rates) {
  double alive = 1, discount = 1, value = 0;
  for (int month = 0; month < 12 * p->term; month++) {
    double dies = mortality[p->age + month / 12] / 12;
    discount /= 1 + rates[month];
    value += alive * discount * (dies * p->benefit - p->premium);
    alive *= 1 - dies - 0.002;
  }
  return value;
}
int main(void) {
  int policies = 2000, scenarios = 250, months = 480;
  struct policy *book = malloc(policies * sizeof *book);
  double *rates = malloc(sizeof(double) * scenarios * months), *total = calloc(scenarios, sizeof(double));
  mortality[0] = 0.0002;
  for (int a = 1; a < 130; a++) mortality[a] = mortality[a - 1] * 1.06;
  for (int i = 0; i < policies; i++) book[i] = (struct policy){25 + i % 35, 10 + i * 7 % 30, 30 + i % 50, 90000 + 100 * i};
  for (int i = 0; i < scenarios * months; i++) rates[i] = 0.002 + (i * 31 % 101) * 1e-5;
  for (int s = 0; s < scenarios; s++)
    for (int i = 0; i < policies; i++) total[s] += reserve(&book[i], rates + s * months);
  printf("%.17g %.17g\n", total[0], total[scenarios - 1]);
}
