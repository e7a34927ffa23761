/* Neutrons walking through a slab, each with its own random stream. */
#include <stdint.h>
#include <stdio.h>
static double uniform(uint64_t *state) {
  *state ^= *state << 13; *state ^= *state >> 7; *state ^= *state << 17;
  return (*state >> 11) * (1.0 / 9007199254740992.0);
}
int main(void) {
  long particles = 600000, through = 0, absorbed = 0, reflected = 0;
  for (long p = 0; p < particles; p++) {
    uint64_t state = 0x9E3779B97F4A7C15ull * (p + 1);
    double x = 0, mu = 1;
    for (int collisions = 0; collisions < 400; collisions++) {
      x += mu * 2 * uniform(&state);
      if (x < -10) { reflected++; break; }
      if (x > 12) { through++; break; }
      if (uniform(&state) < 0.004) { absorbed++; break; }
      mu = 2 * uniform(&state) - 1;
    }
  }
  printf("%ld %ld %ld\n", through, absorbed, reflected);
}
