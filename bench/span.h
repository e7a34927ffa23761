/* A model of how far tuned code could scale. It stands in for runtime/threads.h, runs every task on
   one thread, times it, and finds the longest chain through the graph of tasks.

     weft translate --tuned program.c -o tuned.c -- -O3 -march=native
     gcc -O3 -march=native -fopenmp-simd -include bench/span.h tuned.c -lm && ./a.out

   It knows nothing of memory bandwidth, and leaves out the code between parallel loops. */
#define WEFT_THREADS
#include <stdio.h>
#include <time.h>

enum { span_most_chunks = 512, span_most_stages = 1 << 16 };
static const double span_region_seconds = 1.5e-6;
static double span_work, span_length;

/* In a pipeline: when the running iteration and the one before reached each stage. */
static double span_reached[2][span_most_stages], span_clock, span_last_tick;
static long span_stages[2];

typedef void weft_task(void** arguments, long from, long to, long worker, void* job);

static double span_tick(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const double seconds = now.tv_sec + 1e-9 * now.tv_nsec - span_last_tick;
  span_last_tick += seconds;
  return seconds;
}

static void span_count(void) {
  const double seconds = span_tick();
  span_work += seconds, span_clock += seconds;
}

/* Register blocks cut their work by this. */
static long weft_workers(void) { return 64; }

static void weft_parallel_for(weft_task* task, void** arguments, long lower, long upper, long work,
                              int is_backwards) {
  const long chunks = work / 10000 < 1                  ? 1
                      : work / 10000 > span_most_chunks ? span_most_chunks
                                                        : work / 10000;
  const long size = (upper - lower + chunks - 1) / chunks;
  double longest = 0;
  for (long from = lower; from < upper; from += size) {
    span_tick(), span_clock = 0;
    task(arguments, from, from + size < upper ? from + size : upper, 0, 0);
    span_count();
    if (span_clock > longest) longest = span_clock;
  }
  span_length += longest + span_region_seconds;
}

static void weft_advance(void* job, long iteration, long stage) {
  span_count();
  for (long* next = &span_stages[iteration & 1]; *next <= stage && *next < span_most_stages;
       ++*next)
    span_reached[iteration & 1][*next] = span_clock;
}

static void weft_await(void* job, long iteration, long stage) {
  const long known = span_stages[~iteration & 1];
  span_count();
  const double ready = known == 0 ? 0
                                  : span_reached[~iteration & 1][stage < 0       ? 0
                                                                 : stage < known ? stage
                                                                                 : known - 1];
  if (ready > span_clock) span_clock = ready;
}

static void weft_pipeline(weft_task* task, void** arguments, long lower, long upper, long work,
                          int is_backwards) {
  span_stages[0] = span_stages[1] = 0;
  for (long iteration = lower; iteration < upper; iteration++) {
    span_tick(), span_clock = span_stages[iteration & 1] = 0;
    task(arguments, iteration, iteration + 1, 0, 0);
    weft_await(0, iteration, span_most_stages);
    weft_advance(0, iteration, span_stages[iteration & 1]);
  }
  span_length += span_clock + span_region_seconds;
}

__attribute__((destructor)) static void span_report(void) {
  fprintf(stderr, "work %.4f s, span %.5f s, ratio %.0f\n", span_work, span_length,
          span_work / span_length);
}
