/* What loops written as OpenMP pragmas need. */
#ifndef WEFT_PRAGMAS
#define WEFT_PRAGMAS

#ifdef _OPENMP
extern int weft_rank(void) __asm__("omp_get_thread_num");
extern int weft_pause(int) __asm__("omp_pause_resource_all");
extern int weft_on_fork(void (*)(void), void (*)(void), void (*)(void)) __asm__("pthread_atfork");

/* The OpenMP run time would wait for ever in the child, for threads that were not copied. */
static void weft_before_fork(void) { weft_pause(1); }
__attribute__((constructor)) static void weft_watch_fork(void) {
  weft_on_fork(weft_before_fork, 0, 0);
}
#else
static __inline__ int weft_rank(void) { return 0; }
#endif

static __inline__ int weft_use_threads(long work) { return weft_threads_pay(work); }

#endif
