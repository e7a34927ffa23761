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

extern int weft_advise(__PTRDIFF_TYPE__, __SIZE_TYPE__, int) __asm__("madvise");

/* Has the system map the pages for reading, which fails where a read would. */
static __inline__ int weft_is_readable(long begin, long end) {
  const int populate_read = 22, error = *weft_errno_location();
  const long page = begin & -4096L;
  const int is_readable =
      begin < end && weft_advise(page, (unsigned long)(end - page), populate_read) == 0;
  *weft_errno_location() = error;
  return is_readable;
}

/* A radix sort by `begin`, since it runs before each call of a kernel. `from` has room for twice
   `count`. Returns the half that holds the result. */
static __inline__ struct weft_interval* weft_sort(struct weft_interval* from, long count) {
  struct weft_interval *to = from + count, *spare;
  unsigned long differing = 0;
  long at, shift, is_sorted = 1;
  for (at = 1; at < count; at++) {
    differing |= (unsigned long)(from[at].begin ^ from[0].begin);
    is_sorted &= from[at - 1].begin <= from[at].begin;
  }
  for (shift = 0; !is_sorted && shift < 64; shift += 8) {
    long starts[257] = {0};
    if ((differing >> shift & 255) == 0) continue;
    for (at = 0; at < count; at++) starts[(from[at].begin >> shift & 255) + 1]++;
    for (at = 1; at < 256; at++) starts[at] += starts[at - 1];
    for (at = 0; at < count; at++) to[starts[from[at].begin >> shift & 255]++] = from[at];
    spare = from, from = to, to = spare;
  }
  return from;
}

/* Whether no written interval meets another interval. */
static __inline__ int weft_rows_are_disjoint(long* triples, long count) {
  const struct weft_interval* intervals = weft_sort((struct weft_interval*)triples, count);
  long any_end = -__LONG_MAX__, written_end = -__LONG_MAX__, at;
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
