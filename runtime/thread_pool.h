/* Starts the OpenMP run time's threads, and decides whether a loop gets them. The references to
   OpenMP are weak, so that an object links without it and then runs on one thread. */
#ifndef WEFT_THREAD_POOL
#define WEFT_THREAD_POOL

#ifdef _OPENMP
#define WEFT_OPENMP(name) __asm__(name)
#else
#define WEFT_OPENMP(name) __asm__(name) __attribute__((weak))
#endif
extern void weft_omp_parallel(void (*)(void*), void*, unsigned, unsigned)
    WEFT_OPENMP("GOMP_parallel");
extern int weft_omp_max_threads(void) WEFT_OPENMP("omp_get_max_threads");
extern int weft_omp_processors(void) WEFT_OPENMP("omp_get_num_procs");
extern int weft_omp_level(void) WEFT_OPENMP("omp_get_level");
extern int weft_omp_thread(void) WEFT_OPENMP("omp_get_thread_num");
extern int weft_omp_team(void) WEFT_OPENMP("omp_get_num_threads");
extern int weft_omp_pause(int) WEFT_OPENMP("omp_pause_resource_all");
extern int weft_at_fork(void (*)(void), void (*)(void), void (*)(void)) __asm__("pthread_atfork");
extern int weft_yield(void) __asm__("sched_yield");
extern int weft_clock(int, __PTRDIFF_TYPE__*) __asm__("clock_gettime");
extern int weft_processor(void) __asm__("sched_getcpu");
extern int weft_get_affinity(int, __SIZE_TYPE__, void*) __asm__("sched_getaffinity");
extern int weft_set_affinity(int, __SIZE_TYPE__, const void*) __asm__("sched_setaffinity");

enum {
  weft_most_workers = 128,
  /* Creating the threads takes some 2 million cycles. One loop must earn that back, and many short
     ones must hide it. */
  weft_start_work = 6000000,
  weft_start_total = 18000000,
  weft_short_work = 4000000,
  weft_epoch_nanoseconds = 4000000
};

/* Shared by all objects in a program. Weft's link step looks for this name. */
__attribute__((weak, visibility("hidden"))) struct {
  long work_seen;
  int is_started;
  int is_busy;
  int processors;
  struct weft_trial {
    long start, work, usual_rate;
    int epochs, patience, wins, is_serial, is_probing;
  } trial;
} weft_thread_pool;

/* These functions are compiled with every unit of kernels, and gain nothing from more. */
#ifndef __clang__
#pragma GCC push_options
#pragma GCC optimize("Og")
#endif

static __inline__ long weft_workers(void) {
  int (*volatile has_openmp)(void) = weft_omp_max_threads;
  return has_openmp ? weft_min(weft_omp_max_threads(), weft_most_workers) : 1;
}

/* The OpenMP run time would wait for ever in the child, for threads that were not copied. */
static void weft_stop_threads(void) { weft_omp_pause(1); }

/* Linux may leave a worker beside its spinning caller for many milliseconds. */
static void weft_leave_processor(int taken) {
  unsigned long allowed[16], others[16];
  const int error = *weft_errno_location();
  if (weft_processor() == taken && taken >= 0 && taken < 1024 &&
      weft_omp_team() <= weft_thread_pool.processors + 1 &&
      weft_get_affinity(0, sizeof allowed, allowed) == 0) {
    __builtin_memcpy(others, allowed, sizeof others);
    others[taken / 64] &= ~((unsigned long)1 << taken % 64);
    if (weft_set_affinity(0, sizeof others, others) == 0)
      weft_set_affinity(0, sizeof allowed, allowed);
  }
  *weft_errno_location() = error;
}

static void weft_settle(void* taken) {
  const int me = weft_omp_thread();
  if (me > 0 && me < weft_thread_pool.processors) weft_leave_processor(*(int*)taken);
}

/* With one thread more than there are processors, OpenMP sleeps where it would spin, so that new
   threads get to run at once. */
static int weft_start_threads(void) {
  const int error = *weft_errno_location();
  int here = weft_processor();
  const int is_safe = weft_at_fork(weft_stop_threads, 0, 0) == 0;
  weft_thread_pool.processors = weft_omp_processors();
  if (is_safe && weft_workers() == weft_thread_pool.processors)
    weft_omp_parallel(weft_settle, &here, (unsigned)weft_workers() + 1, 0);
  *weft_errno_location() = error;
  return is_safe;
}

static long weft_now(void) {
  __PTRDIFF_TYPE__ time[2] = {0, 0};
  weft_clock(1, time);
  return (long)time[0] * 1000000000 + time[1];
}

/* Short loops can lose more by moving their data between cores than they gain, and a busy machine
   makes that worse. So now and then an epoch runs them the other way, to see which gets more done.
   It takes three clear wins in a row to give up threads, and one to get them back. */
static int weft_shares_short_loop(struct weft_trial* trial, long work) {
  const long now = weft_now();
  if (now - trial->start >= weft_epoch_nanoseconds) {
    const long rate = trial->work * 1024 / (now - trial->start);
    if (!trial->is_probing) {
      trial->usual_rate = rate;
      trial->is_probing = ++trial->epochs > (trial->wins > 0 ? 0 : 10 + trial->patience);
    } else {
      const int has_won = rate * 8 > trial->usual_rate * (trial->is_serial ? 8 : 9);
      trial->wins = has_won ? trial->wins + 1 : 0;
      trial->patience = has_won ? 0 : (int)weft_min(2 * trial->patience + 10, 80);
      if (trial->wins == (trial->is_serial ? 1 : 3)) trial->is_serial ^= 1, trial->wins = 0;
      trial->is_probing = trial->epochs = 0;
    }
    trial->start = now, trial->work = 0;
  }
  trial->work += work;
  return trial->is_serial == trial->is_probing;
}

/* Threads are for one caller at a time, outside the user's own parallel regions. */
static __inline__ int weft_claim_threads(long work) {
  if (!weft_threads_pay(work) || weft_workers() < 2 || weft_omp_level() > 0) return 0;
  if (__atomic_exchange_n(&weft_thread_pool.is_busy, 1, __ATOMIC_ACQUIRE)) return 0;
  if (!weft_thread_pool.is_started) {
    weft_thread_pool.work_seen += work;
    if (work >= weft_start_work || weft_thread_pool.work_seen >= weft_start_total)
      weft_thread_pool.is_started = weft_start_threads();
  }
  if (weft_thread_pool.is_started &&
      (work >= weft_short_work || weft_shares_short_loop(&weft_thread_pool.trial, work)))
    return 1;
  __atomic_store_n(&weft_thread_pool.is_busy, 0, __ATOMIC_RELEASE);
  return 0;
}

#ifndef __clang__
#pragma GCC pop_options
#endif

#endif
