/* Statistical physics: independent Ising chains at many temperatures, each with its own generator. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define SITES 256
static double uniform(uint64_t *s) { *s ^= *s << 13; *s ^= *s >> 7; *s ^= *s << 17; return (*s >> 11) / 9007199254740992.0; }
static double energy_at(double beta, uint64_t seed, int sweeps) {
  signed char spin[SITES];
  double accept = exp(-4 * beta), total = 0;
  for (int i = 0; i < SITES; i++) spin[i] = 1;
  for (int sweep = 0; sweep < sweeps; sweep++) {
    int energy = 0;
    for (int i = 0; i < SITES; i++) {
      int around = spin[(i + 1) % SITES] + spin[(i + SITES - 1) % SITES];
      if (spin[i] * around <= 0 || uniform(&seed) < accept) spin[i] = -spin[i];
      energy -= spin[i] * around;
    }
    total += energy;
  }
  return total / sweeps / SITES;
}
int main(void) {
  double curve[400];
  for (int k = 0; k < 400; k++) curve[k] = energy_at(0.1 + 0.003 * k, 88172645463325252u + k, 800);
  for (int k = 0; k < 400; k += 100) printf("%.17g\n", curve[k]);
}
