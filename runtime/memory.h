/* Scratch memory, and the overlap test for arrays that are tables of row pointers. */
#ifndef WEFT_MEMORY
#define WEFT_MEMORY

/* Returns null, with errno untouched, when there is not enough. More than 1 GiB is refused, since
   the system may promise memory that it cannot deliver. */
static __inline__ void* weft_allocate(long bytes) {
  const int error = *weft_errno_location();
  void* memory = bytes < 0 || bytes > 1L << 30 ? 0 : __builtin_malloc((unsigned long)bytes);
  *weft_errno_location() = error;
  return memory;
}

static __inline__ void weft_release(void* memory) { __builtin_free(memory); }

struct weft_interval {
  long begin, end, is_written;
};

extern void weft_sort(void*, unsigned long, unsigned long,
                      int (*)(const void*, const void*)) __asm__("qsort");

static __inline__ int weft_compare_intervals(const void* left, const void* right) {
  const long a = ((const struct weft_interval*)left)->begin;
  const long b = ((const struct weft_interval*)right)->begin;
  return (a > b) - (a < b);
}

/* Whether no written interval meets another interval. Reorders them. */
static __inline__ int weft_rows_are_disjoint(long* triples, long count) {
  struct weft_interval* intervals = (struct weft_interval*)triples;
  long any_end = -__LONG_MAX__, written_end = -__LONG_MAX__, at;
  const int error = *weft_errno_location();
  weft_sort(intervals, (unsigned long)count, sizeof *intervals, weft_compare_intervals);
  *weft_errno_location() = error;
  for (at = 0; at < count; at++) {
    const struct weft_interval next = intervals[at];
    if (next.end <= next.begin) continue;
    if (next.begin < (next.is_written ? any_end : written_end)) return 0;
    any_end = weft_max(any_end, next.end);
    if (next.is_written) written_end = weft_max(written_end, next.end);
  }
  return 1;
}

#endif
