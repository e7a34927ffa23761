/* Index arithmetic that C lacks. Weft copies the parts of its run time into the code that needs
   them. They come before the user's feature-test macros, so they include no header. */
#ifndef WEFT_ARITHMETIC
#define WEFT_ARITHMETIC

static __inline__ long weft_min(long a, long b) { return a < b ? a : b; }
static __inline__ long weft_max(long a, long b) { return a > b ? a : b; }
static __inline__ long weft_floor_divide(long a, long b) { return a / b - (a % b < 0); }

/* Saturates far beyond any address, and low enough that a sum of such products cannot overflow. */
static __inline__ long weft_product(long a, long b) {
  const long limit = (long)1 << 58;
  long product;
  if (__builtin_mul_overflow(a, b, &product)) return (a < 0) == (b < 0) ? limit : -limit;
  return weft_max(-limit, weft_min(product, limit));
}

/* Whether a loop of this many cycles is worth waking the other threads for. */
static __inline__ int weft_threads_pay(long work) { return work >= 40000; }

#endif
