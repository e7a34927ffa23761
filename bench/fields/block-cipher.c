/* XTEA in counter mode over a buffer, then a search of a small key space. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static void encipher(uint32_t v[2], const uint32_t key[4]) {
  uint32_t a = v[0], b = v[1], sum = 0;
  for (int round = 0; round < 32; round++) {
    a += (((b << 4) ^ (b >> 5)) + b) ^ (sum + key[sum & 3]);
    sum += 0x9E3779B9;
    b += (((a << 4) ^ (a >> 5)) + a) ^ (sum + key[(sum >> 11) & 3]);
  }
  v[0] = a; v[1] = b;
}
static void crypt(uint32_t *words, size_t blocks, const uint32_t key[4], uint32_t nonce) {
  for (size_t i = 0; i < blocks; i++) {
    uint32_t pad[2] = {nonce, (uint32_t)i};
    encipher(pad, key);
    words[2 * i] ^= pad[0];
    words[2 * i + 1] ^= pad[1];
  }
}
int main(void) {
  size_t blocks = 1 << 20;
  uint32_t *words = calloc(2 * blocks, 4), key[4] = {1, 2, 3, 4};
  for (uint32_t nonce = 0; nonce < 8; nonce++) crypt(words, blocks, key, nonce);
  int weak = 0;
  for (uint32_t guess = 0; guess < 8000000; guess++) {
    uint32_t trial[4] = {guess, 2, 3, 4}, block[2] = {0, 0};
    encipher(block, trial);
    if ((block[0] & 0xfff) == 0) weak++;
  }
  printf("%x %x %d\n", words[5], words[2 * blocks - 1], weak);
}
