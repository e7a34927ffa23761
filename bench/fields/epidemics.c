/* Epidemiology: an ensemble of SEIR models, each integrated by Runge-Kutta. */
#include <stdio.h>
#include <stdlib.h>
enum { S, E, I, R, COMPARTMENTS };
struct rates { double contact, onset, recovery; };
static void slope(const struct rates *r, const double *y, double *dy) {
  double infected = r->contact * y[S] * y[I] / (y[S] + y[E] + y[I] + y[R]);
  dy[S] = -infected; dy[E] = infected - r->onset * y[E];
  dy[I] = r->onset * y[E] - r->recovery * y[I]; dy[R] = r->recovery * y[I];
}
static void advance(const struct rates *r, double *y, double h) {
  double k[4][COMPARTMENTS], t[COMPARTMENTS];
  slope(r, y, k[0]);
  for (int stage = 1; stage < 4; stage++) {
    for (int c = 0; c < COMPARTMENTS; c++) t[c] = y[c] + (stage == 3 ? h : h / 2) * k[stage - 1][c];
    slope(r, t, k[stage]);
  }
  for (int c = 0; c < COMPARTMENTS; c++) y[c] += h / 6 * (k[0][c] + 2 * k[1][c] + 2 * k[2][c] + k[3][c]);
}
int main(void) {
  int members = 6000;
  double *peak = malloc(members * sizeof *peak), mean = 0;
  for (int m = 0; m < members; m++) {
    struct rates r = {0.3 + m % 50 * 0.01, 0.2 + m % 7 * 0.02, 0.1 + m % 11 * 0.005};
    double y[COMPARTMENTS] = {1e6, 0, 10, 0};
    peak[m] = 0;
    for (int step = 0; step < 2000; step++) { advance(&r, y, 0.1); if (y[I] > peak[m]) peak[m] = y[I]; }
  }
  for (int m = 0; m < members; m++) mean += peak[m] / members;
  printf("%.17g\n", mean);
}
