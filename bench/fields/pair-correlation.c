/* The radial distribution and the Coulomb energy of charges, over each pair once. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
struct atom { double x, y, z, charge; };
int main(void) {
  int n = 10000, bins = 200;
  struct atom *atoms = malloc(n * sizeof *atoms);
  long *histogram = calloc(bins, sizeof *histogram);
  for (int i = 0; i < n; i++) atoms[i] = (struct atom){drand48() * 20, drand48() * 20, drand48() * 20, i % 2 ? 1 : -1};
  for (int i = 0; i < n - 1; i++)
    for (int j = i + 1; j < n; j++) {
      double dx = atoms[i].x - atoms[j].x, dy = atoms[i].y - atoms[j].y, dz = atoms[i].z - atoms[j].z;
      int bin = (int)(sqrt(dx * dx + dy * dy + dz * dz) / 0.1);
      if (bin < bins) histogram[bin] += 2;
    }
  double energy = 0;
  for (int i = 0; i < n; i++) {
    double potential = 0;
    for (int j = 0; j < i; j++) {
      double dx = atoms[i].x - atoms[j].x, dy = atoms[i].y - atoms[j].y, dz = atoms[i].z - atoms[j].z;
      potential += atoms[j].charge / sqrt(dx * dx + dy * dy + dz * dz);
    }
    energy += atoms[i].charge * potential;
  }
  printf("%ld %.17g\n", histogram[77], energy);
}
