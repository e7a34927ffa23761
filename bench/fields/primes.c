/* Collatz lengths, primes by trial division, and Hamming distances between fingerprints. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static bool is_prime(unsigned n) {
  if (n < 2) return false;
  for (unsigned d = 2; d * d <= n; d++) if (n % d == 0) return false;
  return true;
}
int main(void) {
  int longest = 0, primes = 0; uint64_t start = 0;
  for (uint64_t i = 1; i < 1000000; i++) {
    int length = 0;
    for (uint64_t x = i; x != 1; length++) x = x & 1 ? 3 * x + 1 : x / 2;
    if (length > longest) { longest = length; start = i; }
  }
  for (unsigned n = 0; n < 1000000; n++) primes += is_prime(n);
  enum { COUNT = 6000, WORDS = 8 };
  static uint64_t print[COUNT][WORDS]; static int closest[COUNT];
  for (int i = 0; i < COUNT; i++) for (int w = 0; w < WORDS; w++) print[i][w] = (uint64_t)rand() << 33 ^ rand();
  for (int i = 0; i < COUNT; i++) {
    closest[i] = 999;
    for (int j = 0; j < COUNT; j++) {
      int d = 0;
      for (int w = 0; w < WORDS; w++) d += __builtin_popcountll(print[i][w] ^ print[j][w]);
      if (j != i && d < closest[i]) closest[i] = d;
    }
  }
  printf("%d %lu %d %d\n", longest, start, primes, closest[99]);
}
