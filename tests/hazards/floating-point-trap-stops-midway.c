/* Hazard: with a trap enabled, the handler sees how far the loop had come. */
#define _GNU_SOURCE
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
static volatile int size = 2000000;
static double x[2000000], y[2000000];
static void stop(int signal) {
  (void)signal;
  _exit(write(1, y[1500000] == 0 ? "clean\n" : "dirty\n", 6) != 6);
}
int main(void) {
  int n = size;
  for (int i = 0; i < n; i++) x[i] = i % 977 + 1;
  x[900000] = 0;
  signal(SIGFPE, stop);
  feenableexcept(FE_DIVBYZERO);
  for (int i = 0; i < n; i++) y[i] = 1 / x[i];
  printf("no trap %a\n", y[5]);
  return 0;
}
