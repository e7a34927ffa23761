/* The rounding mode, the exception flags and errno belong to a thread. Workers take the caller's
   mode, and hand back the flags and the errno that the sequential loop would have left. */
#ifndef WEFT_ENVIRONMENT
#define WEFT_ENVIRONMENT

extern int* weft_errno_location(void) __asm__("__errno_location");

#ifdef __x86_64__
static __inline__ unsigned long weft_csr(void) {
  unsigned csr;
  __asm__ __volatile__("stmxcsr %0" : "=m"(csr) : : "memory");
  return csr;
}
static __inline__ void weft_set_csr(unsigned long value) {
  unsigned csr = (unsigned)value;
  __asm__ __volatile__("ldmxcsr %0" : : "m"(csr) : "memory");
}
static __inline__ unsigned long weft_mode(void) { return weft_csr() & ~63UL; }
static __inline__ unsigned long weft_status(void) { return weft_csr() & 63UL; }
static __inline__ void weft_set_mode(unsigned long mode) { weft_set_csr(mode | weft_status()); }
static __inline__ void weft_set_status(unsigned long flags) { weft_set_csr(weft_mode() | flags); }
static __inline__ int weft_traps_are_off(void) { return (weft_csr() & 0x1f80) == 0x1f80; }
#elif defined __mips__
static __inline__ unsigned weft_csr(void) {
  unsigned csr;
  __asm__ __volatile__("cfc1 %0, $31" : "=r"(csr) : : "memory");
  return csr;
}
static __inline__ void weft_set_csr(unsigned csr) {
  __asm__ __volatile__("ctc1 %0, $31" : : "r"(csr) : "memory");
}
static __inline__ unsigned long weft_mode(void) { return weft_csr() & 0x1000f83; }
static __inline__ unsigned long weft_status(void) { return weft_csr() & 0x7c; }
static __inline__ void weft_set_mode(unsigned long mode) { weft_set_csr(mode | weft_status()); }
static __inline__ void weft_set_status(unsigned long flags) { weft_set_csr(weft_mode() | flags); }
static __inline__ int weft_traps_are_off(void) { return (weft_csr() & 0xf80) == 0; }
#elif defined __alpha__
/* The system keeps the traps and the flags, and the hardware the rounding mode. */
extern unsigned long weft_control(void) __asm__("__ieee_get_fp_control");
extern void weft_set_control(unsigned long) __asm__("__ieee_set_fp_control");
static __inline__ unsigned long weft_csr(void) {
  unsigned long csr;
  __asm__ __volatile__("excb; mf_fpcr %0" : "=f"(csr) : : "memory");
  return csr;
}
static __inline__ unsigned long weft_mode(void) {
  return (weft_csr() & 3UL << 58) | (weft_control() & 0xffff);
}
static __inline__ unsigned long weft_status(void) { return weft_control() & 0x7e0000; }
static __inline__ void weft_set_mode(unsigned long mode) {
  weft_set_control((mode & 0xffff) | weft_status());
  mode = (weft_csr() & ~(3UL << 58)) | (mode & 3UL << 58);
  __asm__ __volatile__("mt_fpcr %0; excb" : : "f"(mode) : "memory");
}
static __inline__ void weft_set_status(unsigned long flags) {
  weft_set_control((weft_control() & 0xffff) | flags);
}
static __inline__ int weft_traps_are_off(void) { return (weft_control() & 0x7e) == 0; }
#else
static __inline__ unsigned long weft_mode(void) {
  unsigned long mode;
  __asm__ __volatile__("mrs %0, fpcr" : "=r"(mode) : : "memory");
  return mode;
}
static __inline__ unsigned long weft_status(void) {
  unsigned long flags;
  __asm__ __volatile__("mrs %0, fpsr" : "=r"(flags) : : "memory");
  return flags;
}
static __inline__ void weft_set_mode(unsigned long mode) {
  __asm__ __volatile__("msr fpcr, %0" : : "r"(mode) : "memory");
}
static __inline__ void weft_set_status(unsigned long flags) {
  __asm__ __volatile__("msr fpsr, %0" : : "r"(flags) : "memory");
}
static __inline__ int weft_traps_are_off(void) { return (weft_mode() & 0x9f00) == 0; }
#endif

struct weft_environment {
  unsigned long mode;
  unsigned long status;
  /* errno in the low half, under the rank of the work that set it: the greatest is the last. */
  unsigned long error;
};

static __inline__ struct weft_environment weft_capture(void) {
  struct weft_environment now;
  now.mode = weft_mode();
  now.status = weft_status();
  now.error = (unsigned long)*weft_errno_location();
  return now;
}

/* Returns the worker's own state, for weft_leave. */
static __inline__ struct weft_environment weft_enter(struct weft_environment* caller) {
  struct weft_environment own = weft_capture();
  weft_set_mode(caller->mode);
  weft_set_status(__atomic_load_n(&caller->status, __ATOMIC_RELAXED));
  *weft_errno_location() = 0;
  return own;
}

static __inline__ void weft_report_errno(struct weft_environment* caller, long rank) {
  int* error = weft_errno_location();
  unsigned long mine = (unsigned long)(rank + 1) << 32 | (unsigned)*error;
  unsigned long latest = 0;
  while (*error != 0 && latest < mine &&
         !__atomic_compare_exchange_n(&caller->error, &latest, mine, 0, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
  *error = 0;
}

static __inline__ void weft_leave(struct weft_environment* caller, struct weft_environment* own,
                                  long rank) {
  weft_report_errno(caller, rank);
  if (weft_status() != __atomic_load_n(&caller->status, __ATOMIC_RELAXED)) {
    __atomic_fetch_or(&caller->status, weft_status(), __ATOMIC_RELAXED);
  }
  weft_set_mode(own->mode);
  weft_set_status(own->status);
}

static __inline__ void weft_resume(const struct weft_environment* caller) {
  weft_set_status(caller->status);
  *weft_errno_location() = (int)(caller->error & 0xffffffffUL);
}

#endif
