/* Genetics: shared alleles between every pair of individuals, from packed bits. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static int bits_in(uint64_t x) {
  x -= x >> 1 & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
  return ((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}
int main(void) {
  int people = 2600, words = 300;
  uint64_t **genome = malloc(people * sizeof *genome);
  float *kin = malloc(sizeof(float) * people * people);
  for (int p = 0; p < people; p++) {
    genome[p] = malloc(words * 8);
    for (int w = 0; w < words; w++) genome[p][w] = (p * 977ull + w + 1) * 0x9E3779B97F4A7C15 >> p % 5;
  }
  for (int a = 0; a < people; a++)
    for (int b = 0; b <= a; b++) {
      int both = 0, either = 0;
      for (int w = 0; w < words; w++) { both += bits_in(genome[a][w] & genome[b][w]); either += bits_in(genome[a][w] | genome[b][w]); }
      kin[a * people + b] = kin[b * people + a] = (float)both / either;
    }
  double total = 0;
  for (int i = 0; i < people * people; i++) total += kin[i];
  printf("%.17g\n", total);
}
