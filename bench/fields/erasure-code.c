/* Storage: Reed-Solomon parity over GF(256), and a checksum of each block. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static uint8_t logarithm[256], power[512];
static uint32_t crc_table[256];
static uint8_t multiply(uint8_t a, uint8_t b) { return a && b ? power[logarithm[a] + logarithm[b]] : 0; }
static uint32_t crc(const uint8_t *p, size_t n) { uint32_t c = ~0u; while (n--) c = crc_table[(c ^ *p++) & 255] ^ c >> 8; return ~c; }
int main(void) {
  enum { DATA = 12, PARITY = 4, SIZE = 1 << 20, BLOCK = 4096 };
  uint8_t *disks = malloc((DATA + PARITY) * SIZE), matrix[PARITY][DATA];
  static uint32_t sums[(DATA + PARITY) * SIZE / BLOCK];
  for (int i = 0, v = 1; i < 255; i++, v = v << 1 ^ (v & 128 ? 0x11d : 0)) power[i] = power[i + 255] = v, logarithm[v] = i;
  for (uint32_t i = 0; i < 256; i++) { uint32_t c = i; for (int k = 0; k < 8; k++) c = c >> 1 ^ (c & 1 ? 0xEDB88320 : 0); crc_table[i] = c; }
  for (int p = 0; p < PARITY; p++) for (int d = 0; d < DATA; d++) matrix[p][d] = power[p * d];
  for (int round = 0; round < 6; round++) {
    for (uint32_t i = 0; i < DATA * SIZE; i++) disks[i] = (i + round) * 2654435761u >> 24;
    for (int p = 0; p < PARITY; p++) {
      uint8_t *out = disks + (DATA + p) * SIZE;
      memset(out, 0, SIZE);
      for (int d = 0; d < DATA; d++)
        for (int i = 0; i < SIZE; i++) out[i] ^= multiply(matrix[p][d], disks[d * SIZE + i]);
    }
    for (int b = 0; b < (DATA + PARITY) * SIZE / BLOCK; b++) sums[b] ^= crc(disks + b * BLOCK, BLOCK);
  }
  printf("%x %x\n", sums[1], sums[4000]);
}
