/* Goes before the other parts on a 32-bit machine. They count in 64 bits, as generated code does,
   and the machine has no atomic operations that wide. */
#define long long long

__attribute__((weak, visibility("hidden"))) int weft_wide_lock;

#define WEFT_ATOMIC(name, parameters, effect)                                           \
  __attribute__((weak, visibility("hidden"))) long weft_wide_##name parameters __asm__( \
      "__atomic_" #name "_8");                                                          \
  long weft_wide_##name parameters {                                                    \
    long old;                                                                           \
    while (__atomic_exchange_n(&weft_wide_lock, 1, __ATOMIC_ACQUIRE)) {                 \
    }                                                                                   \
    old = *place;                                                                       \
    effect;                                                                             \
    __atomic_store_n(&weft_wide_lock, 0, __ATOMIC_RELEASE);                             \
    return old;                                                                         \
  }

WEFT_ATOMIC(load, (long* place), (void)0)
WEFT_ATOMIC(store, (long* place, long value), *place = value)
WEFT_ATOMIC(fetch_add, (long* place, long value), *place += value)
WEFT_ATOMIC(fetch_or, (long* place, long value), *place |= value)
WEFT_ATOMIC(compare_exchange, (long* place, long* expected, long value),
            old = old == *expected ? (*place = value, 1) : (*expected = old, 0))
