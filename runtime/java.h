/* Runs a kernel for a Java method: fetches its fields, pins its arrays, and tries its versions.
   Unless the outcome is weft_ran, nothing has changed, and the method runs its own bytecode. */
#define _GNU_SOURCE
#include <jni.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum weft_outcome { weft_ran, weft_small, weft_unsuited, weft_unsafe, weft_undone, weft_cramped };

enum {
  weft_static_field = -2,
  weft_most_dimensions = 4,
  weft_stack_bytes = 640 * 1024,
  weft_references_per_frame = 1024,
  /* In cycles: what a kernel must have to do, and what the way to it costs. */
  weft_least_work = 40000,
  weft_call_cost = 400,
  weft_row_cost = 400,
  /* Calls that lead to nothing may take this fraction of the time. */
  weft_patience = 50
};

struct weft_input {
  /* The input whose field this is, or a negative number. A local has no owner. */
  int holder;
  const char *owner, *name, *descriptor, *exact_name;
  int is_written, result;
  jclass owner_class, exact_class;
  jfieldID field;
};

struct weft_value {
  jvalue value;
  void* data;
  jint* lengths;
  jint extents[weft_most_dimensions];
};

typedef long weft_part(struct weft_value* inputs, long* results);

struct weft_version {
  weft_part *guard, *run;
  int needs_equal_rows, may_fail;
};

struct weft_loop {
  struct weft_input* inputs;
  int input_count, result_count;
  const struct weft_version* versions;
  const char* const* initialized;
  weft_part* work;
  int takes_all, is_initialized;
};

/* An array of numbers, or with no `array`, a table of pointers to such. */
struct weft_block {
  jarray array;
  void **pointer, *memory;
  long written_bytes;
};

struct weft_call {
  JNIEnv* env;
  struct weft_block* blocks;
  long count, room, references, written_bytes;
  /* After a failed check a kernel goes on with element 0. This is that of an empty array. */
  long spare;
  int has_unequal_rows;
};

/* ---- Classes and fields. An exception that a lookup throws is cleared at the end. ---- */

/* Unlike FindClass, this runs no static initializer. */
static jclass weft_find_class(JNIEnv* env, jclass glue, const char* name) {
  const jclass class = (*env)->GetObjectClass(env, glue);
  const jmethodID loader_of =
      (*env)->GetMethodID(env, class, "getClassLoader", "()Ljava/lang/ClassLoader;");
  const jmethodID for_name = (*env)->GetStaticMethodID(
      env, class, "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
  const jobject loader = (*env)->CallObjectMethod(env, glue, loader_of);
  const jstring text = (*env)->ExceptionCheck(env) ? 0 : (*env)->NewStringUTF(env, name);
  const jclass found =
      text ? (*env)->CallStaticObjectMethod(env, class, for_name, text, 0, loader) : 0;
  return (*env)->ExceptionCheck(env) ? 0 : found;
}

static jclass weft_keep_class(JNIEnv* env, jclass glue, const char* name, jclass* kept) {
  jclass class = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
  if (class || !(class = weft_find_class(env, glue, name))) return class;
  __atomic_store_n(kept, (*env)->NewGlobalRef(env, class), __ATOMIC_RELEASE);
  return class;
}

/* No public interface tells. */
static int weft_is_initialized(JNIEnv* env, jclass glue, const char* name) {
  const jclass class = weft_find_class(env, glue, name);
  const jclass unsafe = class ? (*env)->FindClass(env, "jdk/internal/misc/Unsafe") : 0;
  const jfieldID only =
      unsafe ? (*env)->GetStaticFieldID(env, unsafe, "theUnsafe", "Ljdk/internal/misc/Unsafe;") : 0;
  const jmethodID is_due =
      only ? (*env)->GetMethodID(env, unsafe, "shouldBeInitialized", "(Ljava/lang/Class;)Z") : 0;
  return is_due &&
         !(*env)->CallBooleanMethod(env, (*env)->GetStaticObjectField(env, unsafe, only), is_due,
                                    class) &&
         !(*env)->ExceptionCheck(env);
}

#define WEFT_NUMBERS(CASE) \
  CASE('Z', Boolean, i)    \
  CASE('B', Byte, i)       \
  CASE('C', Char, i)       \
  CASE('S', Short, i)      \
  CASE('I', Int, i)        \
  CASE('J', Long, j)       \
  CASE('F', Float, f)      \
  CASE('D', Double, d)
#define WEFT_GET(Type, member)                                                \
  in[at].value.member = holder ? (*env)->Get##Type##Field(env, holder, field) \
                               : (*env)->GetStatic##Type##Field(env, input->owner_class, field);
#define WEFT_GET_CASE(letter, Type, member) \
  case letter: WEFT_GET(Type, member) break;
#define WEFT_SET_CASE(letter, Type, member)                                                       \
  case letter:                                                                                    \
    holder ? (*env)->Set##Type##Field(env, holder, input->field, value.member)                    \
           : (*env)->SetStatic##Type##Field(env, input->owner_class, input->field, value.member); \
    break;

static int weft_fetch_field(JNIEnv* env, jclass glue, struct weft_input* input,
                            struct weft_value* in, int at) {
  const jobject holder = input->holder == weft_static_field ? 0 : in[input->holder].value.l;
  jfieldID field = __atomic_load_n(&input->field, __ATOMIC_ACQUIRE);
  if (!field) {
    const jclass owner = weft_keep_class(env, glue, input->owner, &input->owner_class);
    if (!owner) return 0;
    field = (holder ? (*env)->GetFieldID : (*env)->GetStaticFieldID)(env, owner, input->name,
                                                                     input->descriptor);
    if (!field) return 0;
    __atomic_store_n(&input->field, field, __ATOMIC_RELEASE);
  }
  switch (input->descriptor[0]) {
    WEFT_NUMBERS(WEFT_GET_CASE)
    default: WEFT_GET(Object, l)
  }
  return 1;
}

/* Another thread may own a field that the loop did not happen to store to. */
static void weft_store_field(JNIEnv* env, const struct weft_input* input, struct weft_value* in,
                             int at, long bits) {
  const jobject holder = input->holder == weft_static_field ? 0 : in[input->holder].value.l;
  const jvalue value = {.j = bits};
  const int is_wide = input->descriptor[0] == 'J' || input->descriptor[0] == 'D';
  if (is_wide ? value.j == in[at].value.j : value.i == in[at].value.i) return;
  switch (input->descriptor[0]) { WEFT_NUMBERS(WEFT_SET_CASE) }
}

static int weft_fetch(JNIEnv* env, jclass glue, struct weft_loop* loop, struct weft_value* in) {
  for (int at = 0; !loop->is_initialized && loop->initialized[at]; at++) {
    if (!weft_is_initialized(env, glue, loop->initialized[at])) return 0;
  }
  loop->is_initialized = 1;
  for (int at = 0; at < loop->input_count; at++) {
    struct weft_input* input = &loop->inputs[at];
    if (input->owner && !weft_fetch_field(env, glue, input, in, at)) return 0;
    if (input->descriptor[1] && !in[at].value.l) return 0;
    if (!input->exact_name) continue;
    const jclass exact = weft_keep_class(env, glue, input->exact_name, &input->exact_class);
    if (!exact || !(*env)->IsSameObject(env, (*env)->GetObjectClass(env, in[at].value.l), exact))
      return 0;
  }
  return 1;
}

/* ---- Arrays ---- */

static int weft_dimensions(const struct weft_input* input) {
  return (int)strspn(input->descriptor, "[");
}

static long weft_written_size(const struct weft_input* input) {
  const char element = input->descriptor[weft_dimensions(input)];
  return !input->is_written      ? 0
         : strchr("JD", element) ? 8
         : strchr("IF", element) ? 4
         : strchr("CS", element) ? 2
                                 : 1;
}

/* Takes the first row to stand for all. Returns what the call would cost. */
static long weft_estimate(JNIEnv* env, const struct weft_loop* loop, struct weft_value* in) {
  double cost = weft_call_cost;
  for (int at = 0; at < loop->input_count; at++) {
    const int dimensions = weft_dimensions(&loop->inputs[at]);
    jarray array = in[at].value.l;
    double count = 1;
    for (int depth = 0; depth < dimensions && array; depth++) {
      cost += count * weft_row_cost;
      count *= in[at].extents[depth] = (*env)->GetArrayLength(env, array);
      array =
          depth + 1 < dimensions && count > 0 ? (*env)->GetObjectArrayElement(env, array, 0) : 0;
    }
    if (loop->versions[0].may_fail) cost += count * weft_written_size(&loop->inputs[at]) / 8;
  }
  return cost < 1e15 ? (long)cost : (long)1e15;
}

static int weft_add_block(struct weft_call* call, struct weft_block block) {
  if (call->count == call->room) {
    void* more = realloc(call->blocks, (call->room * 2 + 16) * sizeof block);
    if (!more) return free(block.memory), 0;
    call->blocks = more;
    call->room = call->room * 2 + 16;
  }
  call->blocks[call->count++] = block;
  call->written_bytes += block.written_bytes;
  return 1;
}

/* Lists the rows of `array`, and builds the tables that will point to them. Returns its length, or
 * -1. */
static jint weft_collect(struct weft_call* call, const struct weft_input* input,
                         struct weft_value* value, jarray array, int depth, void** pointer) {
  JNIEnv* env = call->env;
  if (!array) return -1;
  const jint length = (*env)->GetArrayLength(env, array);
  call->has_unequal_rows |= length != value->extents[depth];
  if (length < value->extents[depth]) value->extents[depth] = length;
  if (input->descriptor[depth + 1] != '[') {
    const struct weft_block row = {array, pointer, 0, length * weft_written_size(input)};
    *pointer = &call->spare;
    return length == 0 || weft_add_block(call, row) ? length : -1;
  }
  void** table = *pointer = length > 0 ? malloc(length * (sizeof(void*) + sizeof(jint))) : 0;
  if (!table || !weft_add_block(call, (struct weft_block){.memory = table})) return -1;
  jint* lengths = value->lengths = (jint*)(table + length);
  for (jint at = 0; at < length; at++) {
    if (call->references % weft_references_per_frame == 0 &&
        (*env)->PushLocalFrame(env, weft_references_per_frame) != 0)
      return -1;
    call->references++;
    const jarray row = (*env)->GetObjectArrayElement(env, array, at);
    if ((lengths[at] = weft_collect(call, input, value, row, depth + 1, &table[at])) < 0) return -1;
  }
  return length;
}

/* Copies the written arrays to `copy`, or back. */
static void weft_exchange(const struct weft_call* call, char* copy, int restores) {
  for (const struct weft_block* row = call->blocks; row < call->blocks + call->count; row++) {
    if (row->written_bytes == 0) continue;
    memcpy(restores ? row->memory : copy, restores ? copy : row->memory, row->written_bytes);
    copy += row->written_bytes;
  }
}

static enum weft_outcome weft_run_pinned(struct weft_call* call, const struct weft_version* version,
                                         struct weft_value* in, long* results) {
  JNIEnv* env = call->env;
  char* copy = version->may_fail ? malloc(call->written_bytes + 1) : 0;
  if (version->may_fail && !copy) return weft_cramped;
  long pinned = 0;

  for (; pinned < call->count; pinned++) {
    struct weft_block* row = &call->blocks[pinned];
    if (row->array &&
        !(*row->pointer = row->memory = (*env)->GetPrimitiveArrayCritical(env, row->array, 0)))
      break;
  }
  enum weft_outcome outcome = weft_cramped;
  if (pinned == call->count) {
    if (copy) weft_exchange(call, copy, 0);
    outcome = version->run(in, results) ? weft_undone : weft_ran;
    if (outcome == weft_undone) weft_exchange(call, copy, 1);
  }
  while (pinned-- > 0) {
    const struct weft_block* row = &call->blocks[pinned];
    if (row->array) (*env)->ReleasePrimitiveArrayCritical(env, row->array, row->memory, 0);
  }
  free(copy);
  return outcome;
}

static enum weft_outcome weft_try_versions(JNIEnv* env, const struct weft_loop* loop,
                                           struct weft_value* in, long* results) {
  struct weft_call call = {env};
  enum weft_outcome outcome = weft_unsafe;
  for (int at = 0; at < loop->input_count && outcome == weft_unsafe; at++) {
    if (weft_dimensions(&loop->inputs[at]) > 0 &&
        weft_collect(&call, &loop->inputs[at], &in[at], in[at].value.l, 0, &in[at].data) < 0)
      outcome = weft_unsuited;
  }
  for (const struct weft_version* version = loop->versions; version->run && outcome == weft_unsafe;
       version++) {
    if (!(version->needs_equal_rows && call.has_unequal_rows) && version->guard(in, results))
      outcome = weft_run_pinned(&call, version, in, results);
  }
  for (long at = 0; at < call.count; at++) {
    if (!call.blocks[at].array) free(call.blocks[at].memory);
  }
  free(call.blocks);
  for (; call.references > 0; call.references -= weft_references_per_frame)
    (*env)->PopLocalFrame(env, 0);
  return outcome;
}

/* ---- Entries ---- */

/* Native code that overflows its stack ends the process. */
static int weft_has_stack(void) {
  static __thread void* lowest;
  pthread_attr_t attributes;
  size_t size;
  if (!lowest && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  return lowest && (char*)&size - (char*)lowest > weft_stack_bytes;
}

/* Returns the outcome, and above its four bits how many of the next calls to spare us. */
static jint weft_run_loop(JNIEnv* env, jclass glue, struct weft_loop* loop, struct weft_value* in,
                          jlongArray answer) {
  long results[loop->result_count + 1], work = weft_least_work, cost = weft_least_work;
  enum weft_outcome outcome = weft_unsuited;
  if (weft_fetch(env, glue, loop, in)) {
    cost = weft_estimate(env, loop, in);
    work = loop->work(in, results);
    outcome = work < weft_least_work + 2 * cost && !loop->takes_all ? weft_small
              : weft_has_stack() ? weft_try_versions(env, loop, in, results)
                                 : weft_cramped;
  }
  if (outcome == weft_ran) {
    (*env)->SetLongArrayRegion(env, answer, 0, loop->result_count, results);
    for (int at = 0; at < loop->input_count; at++) {
      const struct weft_input* input = &loop->inputs[at];
      if (input->result >= 0) weft_store_field(env, input, in, at, results[input->result]);
    }
    return weft_ran;
  }
  (*env)->ExceptionClear(env);
  const long wasted = outcome == weft_small    ? weft_call_cost * (loop->input_count + 1L)
                      : outcome == weft_undone ? work
                                               : cost;
  return (jint)(weft_patience * (double)wasted / (work < 50 ? 50 : work)) << 4 | outcome;
}

/* The compiler defines the macro of each instruction set that it may use, as 1. */
#define WEFT_SPELL(macro) #macro
#define WEFT_NEEDS(macro, name)                                     \
  if (WEFT_SPELL(macro)[0] == '1' && !__builtin_cpu_supports(name)) \
    lack = "the processor lacks " name;
#define WEFT_ON_ANY_PROCESSOR __attribute__((target("arch=x86-64")))

WEFT_ON_ANY_PROCESSOR static jstring weft_objection(JNIEnv* env, jclass glue) {
  /* Arrays that are pinned as copies would no longer alias. */
  const jarray array = (*env)->NewIntArray(env, 1);
  if (!array) return 0;
  void* first = (*env)->GetPrimitiveArrayCritical(env, array, 0);
  void* second = (*env)->GetPrimitiveArrayCritical(env, array, 0);
  const char* lack = first == second ? 0 : "the virtual machine copies arrays for native code";
  (*env)->ReleasePrimitiveArrayCritical(env, array, second, JNI_ABORT);
  (*env)->ReleasePrimitiveArrayCritical(env, array, first, JNI_ABORT);
  __builtin_cpu_init();
  /* clang-format off */
  WEFT_NEEDS(__SSE3__, "sse3") WEFT_NEEDS(__SSSE3__, "ssse3") WEFT_NEEDS(__SSE4_1__, "sse4.1")
  WEFT_NEEDS(__SSE4_2__, "sse4.2") WEFT_NEEDS(__SSE4A__, "sse4a") WEFT_NEEDS(__POPCNT__, "popcnt")
  WEFT_NEEDS(__AVX__, "avx") WEFT_NEEDS(__AVX2__, "avx2") WEFT_NEEDS(__FMA__, "fma")
  WEFT_NEEDS(__FMA4__, "fma4") WEFT_NEEDS(__XOP__, "xop") WEFT_NEEDS(__BMI__, "bmi")
  WEFT_NEEDS(__BMI2__, "bmi2") WEFT_NEEDS(__GFNI__, "gfni") WEFT_NEEDS(__AVX512F__, "avx512f")
  WEFT_NEEDS(__AVX512VL__, "avx512vl") WEFT_NEEDS(__AVX512BW__, "avx512bw")
  WEFT_NEEDS(__AVX512DQ__, "avx512dq") WEFT_NEEDS(__AVX512CD__, "avx512cd")
  WEFT_NEEDS(__AVX512VBMI__, "avx512vbmi") WEFT_NEEDS(__AVX512VBMI2__, "avx512vbmi2")
  WEFT_NEEDS(__AVX512IFMA__, "avx512ifma") WEFT_NEEDS(__AVX512VNNI__, "avx512vnni")
  WEFT_NEEDS(__AVX512BITALG__, "avx512bitalg") WEFT_NEEDS(__AVX512VPOPCNTDQ__, "avx512vpopcntdq")
#ifndef __clang__
  WEFT_NEEDS(__LZCNT__, "lzcnt") WEFT_NEEDS(__MOVBE__, "movbe") WEFT_NEEDS(__TBM__, "tbm")
  WEFT_NEEDS(__AVXVNNI__, "avxvnni") WEFT_NEEDS(__AVX512FP16__, "avx512fp16")
#endif
      /* clang-format on */
      return lack
      ? (*env)->NewStringUTF(env, lack)
      : 0;
}

WEFT_ON_ANY_PROCESSOR static jint weft_register(JavaVM* machine, const char* name,
                                                const JNINativeMethod* methods, jint count) {
  JNIEnv* env;
  if ((*machine)->GetEnv(machine, (void**)&env, JNI_VERSION_1_6) != JNI_OK) return JNI_ERR;
  const jclass glue = (*env)->FindClass(env, name);
  return glue && (*env)->RegisterNatives(env, glue, methods, count) == 0 ? JNI_VERSION_1_6
                                                                         : JNI_ERR;
}
