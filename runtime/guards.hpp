// What the tests before a C++ loop need. It includes no header, and each file has its own copy.
namespace {

// Lets generated code see a variable as the type that Weft knows it by.
template <class T>
struct __attribute__((may_alias)) weft_box {
  T value;
};
template <class T, class Declared>
inline T& weft_as(Declared& variable) {
  return *(T*)__builtin_addressof(variable);
}

// Tells the instantiations of a template apart. The end of the file overloads `weft_number` for the
// types that have names, and a closure's type gets its number from `weft_mark`.
template <class T>
struct weft_tag {
  static int number;
};
template <class T>
int weft_tag<T>::number;
template <class T>
inline int weft_number(weft_tag<T>*) {
  return __atomic_load_n(&weft_tag<T>::number, __ATOMIC_RELAXED);
}

// No rule fixes the layout of a closure, so each one is compared with what Weft expects.
enum { weft_seen = 1, weft_differs = 2 };
inline int* weft_layout(int closure) {
  static int verdicts[1024];
  return verdicts + closure;
}
inline bool weft_knows_layout(int closure) {
  return __atomic_load_n(weft_layout(closure), __ATOMIC_RELAXED) == weft_seen;
}
inline void weft_set_bits(int* word, int bits) {
  if ((__atomic_load_n(word, __ATOMIC_RELAXED) & bits) != bits)
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

template <class Closure>
inline bool weft_holds(const Closure&, unsigned long at) {
  return sizeof(Closure) - at < alignof(Closure) || at == 0;
}
template <class Closure, class Capture, class... Rest>
inline bool weft_holds(const Closure& closure, unsigned long at, const Capture& next,
                       const Rest&... rest) {
  at = (at + alignof(Capture) - 1) / alignof(Capture) * alignof(Capture);
  return at + sizeof next <= sizeof closure &&
         __builtin_memcmp((const char*)&closure + at, (const void*)__builtin_addressof(next),
                          sizeof next) == 0 &&
         weft_holds(closure, at + sizeof next, rest...);
}

template <class Closure, class... Captures>
inline Closure weft_mark(int number, Closure closure, const Captures&... captures) {
  weft_set_bits(weft_layout(number),
                weft_holds(closure, 0, captures...) ? weft_seen : weft_differs);
  weft_set_bits(&weft_tag<Closure>::number, 4 * number);
  weft_set_bits(&weft_tag<const Closure>::number, 4 * number + 1);
  weft_set_bits(&weft_tag<Closure&>::number, 4 * number + 2);
  weft_set_bits(&weft_tag<const Closure&>::number, 4 * number + 3);
  return closure;
}

}  // namespace
