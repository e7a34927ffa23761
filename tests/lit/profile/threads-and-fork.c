// No count is lost between threads, or doubled by fork.
// RUN: rm -f %t.profile && %weftcc -O2 -pthread --weft-profile-generate=%t.profile %s -o %t && %t
// RUN: weft explain %s --profile %t.profile --format=json | FileCheck %s
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void* spin(void* unused) {
  volatile int sink = 0;
  // CHECK: "line":[[@LINE+1]],{{.*}}"entries":11,"iterations":11000000
  for (int i = 0; i < 1000000; i++) sink ^= i;
  return unused;
}

int main(void) {
  pthread_t threads[4];
  for (int round = 0; round < 2; round++) {
    for (int at = 0; at < 4; at++) pthread_create(&threads[at], 0, spin, 0);
    for (int at = 0; at < 4; at++) pthread_join(threads[at], 0);
  }
  spin(0);
  const int child = fork();
  spin(0);
  if (child != 0) wait(0);
}
