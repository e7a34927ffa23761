/* Parallel loops and pipelines, as SPMD regions of the OpenMP run time. How a loop is cut into
   chunks never depends on the number of threads, and so neither do its results. */
#ifndef WEFT_THREADS
#define WEFT_THREADS

enum { weft_most_chunks = 512, weft_chunk_work = 10000, weft_pipeline_window = 256 };

/* As for the pool. */
#ifndef __clang__
#pragma GCC push_options
#pragma GCC optimize("Og")
#endif

typedef void weft_task(void** arguments, long from, long to, long worker, void* job);

struct weft_job {
  weft_task* task;
  void** arguments;
  long lower, upper, chunk_size, chunks, workers;
  /* The last worker takes the first chunks, so that each keeps its part of the arrays. */
  long is_backwards;
  int callers_processor;
  /* For a pipeline, how far each recent iteration has come. */
  struct weft_counter* progress;
  struct weft_environment environment;
  /* Each worker has its own run of chunks, for locality, and then helps the others. */
  struct weft_counter {
    long next;
  } __attribute__((aligned(64))) * queues;
};

static __inline__ void weft_run_chunk(struct weft_job* job, long chunk, long worker) {
  long from = job->lower + chunk * job->chunk_size;
  job->task(job->arguments, from, weft_min(from + job->chunk_size, job->upper), worker, job);
}

/* Progress only grows, even when a later iteration reuses the counter. */
static __inline__ long weft_progress_mark(const struct weft_job* job, long iteration, long stage) {
  return ((iteration - job->lower + 1) << 32) + stage;
}

static __inline__ void weft_advance(void* pipeline, long iteration, long stage) {
  struct weft_job* job = (struct weft_job*)pipeline;
  if (!job->progress) return;
  __atomic_store_n(&job->progress[(iteration - job->lower) % weft_pipeline_window].next,
                   weft_progress_mark(job, iteration, stage), __ATOMIC_RELEASE);
}

static __inline__ void weft_await(void* pipeline, long iteration, long stage) {
  struct weft_job* job = (struct weft_job*)pipeline;
  long spins = 0;
  if (!job->progress || iteration == job->lower) return;
  while (__atomic_load_n(&job->progress[(iteration - 1 - job->lower) % weft_pipeline_window].next,
                         __ATOMIC_ACQUIRE) < weft_progress_mark(job, iteration - 1, stage)) {
    if (++spins > 2000) weft_yield();
  }
}

static void weft_work(void* shared) {
  struct weft_job* job = (struct weft_job*)shared;
  struct weft_environment own =
      (weft_settle(&job->callers_processor), weft_enter(&job->environment));
  const long me = weft_omp_thread();
  /* In a pipeline, a worker must not wait for a chunk that nobody will start. */
  const int has_own_chunk = job->chunks == job->workers && weft_omp_team() == job->workers;
  const long queues = job->progress && !has_own_chunk ? 1 : job->workers;
  const long first = job->is_backwards ? job->workers - 1 - me : me;
  const long last_stage = 0x7fffffff;
  long turn, chunk;
  for (turn = 0; turn < queues; turn++) {
    const long queue = (first + turn) % queues, end = job->chunks * (queue + 1) / queues;
    while (__atomic_load_n(&job->queues[queue].next, __ATOMIC_RELAXED) < end &&
           (chunk = __atomic_fetch_add(&job->queues[queue].next, 1, __ATOMIC_RELAXED)) < end) {
      weft_run_chunk(job, chunk, me);
      weft_report_errno(&job->environment, chunk);
      weft_await(job, job->lower + chunk, last_stage);
      weft_advance(job, job->lower + chunk, last_stage);
    }
  }
  weft_leave(&job->environment, &own, 0);
}

static __inline__ void weft_run(struct weft_job* job, long work) {
  struct weft_counter queues[weft_most_workers];
  long at;
  if (job->chunks < 2 || !weft_claim_threads(work)) {
    job->progress = 0;
    for (at = 0; at < job->chunks; at++) weft_run_chunk(job, at, 0);
    return;
  }
  job->workers = weft_workers();
  job->queues = queues;
  job->callers_processor = weft_processor();
  for (at = 0; at < job->workers; at++) queues[at].next = job->chunks * at / job->workers;
  job->environment = weft_capture();
  /* A long loop takes no part in an epoch. */
  if (work >= weft_short_work) weft_thread_pool.trial.start -= weft_now();
  weft_omp_parallel(weft_work, job, (unsigned)job->workers, 0);
  if (work >= weft_short_work) weft_thread_pool.trial.start += weft_now();
  weft_resume(&job->environment);
  __atomic_store_n(&weft_thread_pool.is_busy, 0, __ATOMIC_RELEASE);
}

static __inline__ void weft_parallel_for(weft_task* task, void** arguments, long lower, long upper,
                                         long work, int is_backwards) {
  const long wanted = weft_max(1, weft_min(work / weft_chunk_work, weft_most_chunks));
  struct weft_job job = {task, arguments, lower, upper, 0, 0, 0, is_backwards, 0, 0, {0, 0, 0}, 0};
  if (upper <= lower) return;
  job.chunk_size = (upper - lower + wanted - 1) / wanted;
  /* Long chunks start on a vector and cache-line boundary if the first one does. */
  if (job.chunk_size > 256) job.chunk_size = (job.chunk_size + 63) / 64 * 64;
  job.chunks = (upper - lower + job.chunk_size - 1) / job.chunk_size;
  weft_run(&job, work);
}

/* For testing: one iteration at a time, last first. */
static __inline__ void weft_reverse_for(weft_task* task, void** arguments, long lower, long upper,
                                        long work, int is_backwards) {
  struct weft_environment caller = weft_capture(), own = weft_enter(&caller);
  long at;
  (void)work, (void)is_backwards;
  for (at = upper; at-- > lower;) {
    task(arguments, at, at + 1, 0, 0);
    weft_report_errno(&caller, at - lower);
  }
  weft_leave(&caller, &own, 0);
  weft_resume(&caller);
}

static __inline__ void weft_pipeline(weft_task* task, void** arguments, long lower, long upper,
                                     long work, int is_backwards) {
  struct weft_counter progress[weft_pipeline_window] = {{0}};
  struct weft_job job = {task, arguments,    lower, upper,    1,         upper - lower,
                         0,    is_backwards, 0,     progress, {0, 0, 0}, 0};
  weft_run(&job, work);
}

#ifndef __clang__
#pragma GCC pop_options
#endif

#endif
