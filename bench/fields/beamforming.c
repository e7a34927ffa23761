/* Acoustics: delay-and-sum beamforming of a microphone array over a grid of directions. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { float re, im; } Pair;
static Pair times(Pair a, Pair b) { return (Pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
int main(void) {
  int mics = 64, bins = 96, directions = 2000, frames = 24;
  Pair *steer = malloc(sizeof(Pair) * bins * directions * mics), *sound = malloc(sizeof(Pair) * frames * bins * mics);
  float *power = calloc(directions, sizeof(float));
  for (int i = 0; i < bins * directions * mics; i++) steer[i] = (Pair){(i % 19 - 9) * 0.1f, (i % 23 - 11) * 0.1f};
  for (int i = 0; i < frames * bins * mics; i++) sound[i] = (Pair){(i % 7) * 0.2f, (i % 5) * 0.3f};
  for (int f = 0; f < frames; f++)
    for (int b = 0; b < bins; b++)
      for (int d = 0; d < directions; d++) {
        Pair sum = {0, 0};
        for (int m = 0; m < mics; m++) {
          Pair p = times(steer[(b * directions + d) * mics + m], sound[(f * bins + b) * mics + m]);
          sum.re += p.re; sum.im += p.im;
        }
        power[d] += sum.re * sum.re + sum.im * sum.im;
      }
  printf("%.9g %.9g\n", power[0], power[777]);
}
