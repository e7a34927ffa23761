/* Counters. Each thread has a table for each function and each call that reaches it, so that
   counting takes no lock. A process appends its tables to the profile when it exits. */
#ifndef WEFT_PROFILE
#define WEFT_PROFILE

extern void* weft_map(void*, __SIZE_TYPE__, int, int, int, __PTRDIFF_TYPE__) __asm__("mmap");
extern __PTRDIFF_TYPE__ weft_number(const char*, char**, int) __asm__("strtol");
extern int weft_print(void*, const char*, ...) __asm__("fprintf");
extern int weft_complain(int, const char*, ...) __asm__("dprintf");
extern void* weft_open(const char*, const char*) __asm__("fopen");
extern char* weft_read_line(char*, int, void*) __asm__("fgets");
extern int weft_seek(void*, __PTRDIFF_TYPE__, int) __asm__("fseek");
extern int weft_close(void*) __asm__("fclose");
extern int weft_descriptor(void*) __asm__("fileno");
extern int weft_lock_file(int, int) __asm__("flock");
extern int weft_at_exit(void (*)(void)) __asm__("atexit");
extern int weft_around_fork(void (*)(void), void (*)(void),
                            void (*)(void)) __asm__("pthread_atfork");
extern int weft_make_key(unsigned*, void (*)(void*)) __asm__("pthread_key_create");
extern int weft_set_key(unsigned, const void*) __asm__("pthread_setspecific");

/* A table starts with these words. Two for each of the function's calls follow: the table that the
   call last reached, and the position of that word. Then come the counters. A function goes by the
   address of the line that describes it. */
enum { weft_function, weft_caller, weft_call, weft_next, weft_header, weft_buckets = 4096 };

struct weft_counters {
  struct weft_counters* next;
  int is_taken;
  long *spare, *end, *buckets[weft_buckets];
};

struct weft_unit {
  struct weft_unit* next;
  const char *path, *functions;
};

#define WEFT_SHARED __attribute__((weak, visibility("hidden")))
#define WEFT_AS(type, word) ((type)(__INTPTR_TYPE__)(word))
WEFT_SHARED struct {
  struct weft_counters* all;
  struct weft_unit* units;
  unsigned key;
} weft_profile;
WEFT_SHARED long weft_no_table[1];
WEFT_SHARED union {
  long* table;
  long words[2];
} weft_no_site = {weft_no_table};
/* The words of the call that is being made. */
WEFT_SHARED __thread long* weft_site = weft_no_site.words;
WEFT_SHARED __thread struct weft_counters* weft_own_counters;

/* Not from malloc, which may itself be counted. */
static void* weft_zeroed(long bytes) {
#if defined __mips__
  const int private_memory = 0x802;
#elif defined __alpha__
  const int private_memory = 0x12;
#else
  const int private_memory = 0x22;
#endif
  void* memory = weft_map(0, bytes, 3, private_memory, -1, 0);
  if (memory != (void*)-1) return memory;
  weft_complain(2, "weft: there is no memory left for the profile\n");
  __builtin_abort();
}

static void weft_hand_on(void* counters) {
  __atomic_store_n(&((struct weft_counters*)counters)->is_taken, 0, __ATOMIC_RELEASE);
}

/* A new thread takes over the tables of one that has ended. */
static struct weft_counters* weft_claim_counters(void) {
  struct weft_counters* own = __atomic_load_n(&weft_profile.all, __ATOMIC_ACQUIRE);
  while (own && __atomic_exchange_n(&own->is_taken, 1, __ATOMIC_ACQUIRE)) own = own->next;
  if (!own) {
    own = (struct weft_counters*)weft_zeroed(sizeof *own);
    own->is_taken = 1;
    while (!__atomic_compare_exchange_n(&weft_profile.all, &own->next, own, 0, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
  }
  weft_own_counters = own;
  if (weft_profile.units) weft_set_key(weft_profile.key, own);
  return own;
}

/* Returns the position of the first counter, and gives that after the last. */
static long weft_measure(const char* function, long* end) {
  char* rest = __builtin_strchr(function, ' ');
  const long first = weft_header + 2 * weft_number(rest, &rest, 10);
  *end = first + weft_number(rest, &rest, 10);
  return first;
}

static long* weft_new_table(struct weft_counters* own, const char* function) {
  long size, at, *table;
  const long first = weft_measure(function, &size), room = size + 32768;
  if (own->end - own->spare < size) {
    own->spare = (long*)weft_zeroed(room * (long)sizeof(long));
    own->end = own->spare + room;
  }
  table = own->spare;
  own->spare += size;
  table[weft_function] = WEFT_AS(long, function);
  for (at = weft_header; at < first; at += 2)
    table[at] = WEFT_AS(long, weft_no_table), table[at + 1] = at;
  return table;
}

static long* weft_table(long* site, const char* function) {
  struct weft_counters* own = weft_own_counters ? weft_own_counters : weft_claim_counters();
  const long call = site[1], caller = call > 0 ? site[-call] : 0;
  long** bucket =
      &own->buckets[(WEFT_AS(long, function) * 31 + caller * 7 + call) & (weft_buckets - 1)];
  long* table = *bucket;
  char* rest;
  while (table && (table[weft_function] != WEFT_AS(long, function) ||
                   table[weft_caller] != caller || table[weft_call] != call))
    table = WEFT_AS(long*, table[weft_next]);
  if (!table) {
    table = weft_new_table(own, function);
    table[weft_caller] = caller, table[weft_call] = call;
    table[weft_next] = WEFT_AS(long, *bucket);
    __atomic_store_n(bucket, table, __ATOMIC_RELEASE);
    /* Some callees are handed their tables, which must therefore exist. */
    for (rest = __builtin_strchr(function, '|') + 1; *rest == ' ';) {
      long* words = table + weft_header + 2 * weft_number(rest, &rest, 10);
      weft_table(words, function + weft_number(rest, &rest, 10));
    }
  }
  if (call > 0) site[0] = WEFT_AS(long, table);
  return table;
}

static void weft_print_key(void* file, long word) {
  const char* line = word ? WEFT_AS(const char*, word) : "- ";
  weft_print(file, " %.*s", (int)__builtin_strcspn(line, " "), line);
}

/* Clears every counter, after writing it to `file` if there is one. Returns their sum. */
static long weft_drain(void* file) {
  struct weft_counters* each;
  long bucket, *table, first, end, at, sum = 0;
  for (each = weft_profile.all; each; each = each->next) {
    for (bucket = 0; bucket < weft_buckets; bucket++) {
      for (table = each->buckets[bucket]; table; table = WEFT_AS(long*, table[weft_next])) {
        first = weft_measure(WEFT_AS(const char*, table[weft_function]), &end);
        at = first;
        while (at < end && table[at] == 0) at++;
        if (at == end) continue;
        if (file) {
          weft_print(file, "counts");
          weft_print_key(file, table[weft_function]), weft_print_key(file, table[weft_caller]);
          weft_print(file, " %lld", table[weft_caller] ? (table[weft_call] - weft_header) / 2 : 0);
        }
        for (; at < end; at++) {
          const long count = table[at];
          if (count && file) weft_print(file, " %lld %lld", at - first, count);
          if (count) sum += count, table[at] = 0;
        }
        if (file) weft_print(file, "\n");
      }
    }
  }
  return sum;
}

/* The parent will write what it has counted so far. */
static void weft_forget(void) { weft_drain(0); }

static void weft_write_profile(void) {
  const struct weft_unit* unit = weft_profile.units;
  const char *path = unit->path, *line;
  char first[14];
  const int exclusive = 2, from_end = 2;
  void* file = weft_open(path, "a+");
  if (!file) return (void)weft_complain(2, "%s: warning: cannot write the profile: %m\n", path);
  weft_lock_file(weft_descriptor(file), exclusive);
  if (weft_read_line(first, sizeof first, file) && __builtin_strcmp(first, "weft-profile ") != 0) {
    weft_complain(2, "%s: warning: this is not a profile, so it is left as it is\n", path);
    return (void)weft_close(file);
  }
  weft_seek(file, 0, from_end);
  weft_print(file, "weft-profile 1\n");
  for (; unit; unit = unit->next) {
    for (line = unit->functions; *line; line += __builtin_strcspn(line, "\n") + 1)
      weft_print(file, "function %.*s\n", (int)__builtin_strcspn(line, "|"), line);
  }
  weft_print(file, "end %lld\n", weft_drain(file));
  if (weft_close(file) != 0) weft_complain(2, "%s: warning: cannot write the profile: %m\n", path);
}

/* `room` holds three addresses. */
static void weft_register(long* room, const char* path, const char* functions) {
  struct weft_unit* unit = (struct weft_unit*)room;
  if (!weft_profile.units) {
    weft_make_key(&weft_profile.key, weft_hand_on);
    weft_around_fork(0, 0, weft_forget);
    weft_at_exit(weft_write_profile);
  }
  unit->next = weft_profile.units, unit->path = path, unit->functions = functions;
  weft_profile.units = unit;
}

#endif
