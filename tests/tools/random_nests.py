#!/usr/bin/env python3
"""Write a random C program of loop nests, the same for the same seed.

Every program is free of undefined behaviour and prints a digest of all that its nests can change.
The nests are biased towards the shapes that Weft transforms, and towards near misses of them.
"""

import random
import sys
from dataclasses import dataclass, field

ELEMENTS = ["double", "double", "double", "float", "unsigned", "unsigned long", "unsigned char"]
MARGIN = 3  # subscripts stray at most this far below zero or past a bound

PRELUDE = """#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef {element} T;
enum {{ N = {size}, L = 2 * N + 8, AREA = (L + 8) * L }};
struct cell {{ T x, y; T v[3]; }};
struct view {{ int rows, step; T *data; }};
static T G[L][L], H[L][L], V[L], W[L], shared_total;
static struct cell cells[L];
static int order[L], starts[L], bins[8];
static unsigned long long hash;
int verbose = {verbose};
static void mix(double x) {{
  unsigned long long bits = 1;
  if (x == x) memcpy(&bits, &x, 8);
  hash = (hash ^ bits ^ bits >> 29) * 1099511628211ULL;
}}
static void mix_all(const T *p, size_t n) {{ while (n--) mix((double)*p++); }}
static void fill(T *p, size_t n, unsigned key) {{
  while (n--) key = key * 1664525u + 1013904223u, *p++ = {sample};
}}
static T blend(T a, T b) {{ return a * {half} + b; }}
static T pick(T a, T b, int k) {{
  if (k % 3 == 0) return a;
  T r = b;
  for (int s = 0; s < 2; s++) {{ if (r > a) return r; r = r + a; }}
  return r;
}}
static void bump(T *p, T x) {{ *p = *p + x; }}
static void turn(struct cell *c, T x) {{ T old = c->x; c->x = c->y; c->y = old + x; }}
static T at(const struct view *w, int i, int j) {{ return w->data[i * w->step + j]; }}
static const int down[] = {{0, 1, 0, -1, 0}}, across[] = {{0, 0, 1, 0, -1}}, back[] = {{0, 3, 4, 1, 2}};
static unsigned draw(unsigned *state) {{ *state = *state * 69069u + 1; return *state >> 24; }}
static int clamp(int v, int lo, int hi) {{ return v < lo ? lo : v > hi ? hi : v; }}
"""

MAIN = """int main(void) {{
  static volatile int sizes[] = {{{n}, {m}, {stride}}};
  int n = sizes[0], m = sizes[1], ld = sizes[2];
  T *pool = malloc(3 * AREA * sizeof(T)), *p = pool + 4 * L, *q = p + {q_offset};
  T **rows = (T **)malloc(L * sizeof(T *)) + 3;
  fill(pool, 3 * AREA, 1), fill(&G[0][0], L * L, 2), fill(&H[0][0], L * L, 3);
  fill(V, L, 4), fill(W, L, 5), fill((T *)cells, 5 * L, 6);
#pragma weft serial
  for (int i = 0; i < L; i++) {{
    rows[i - 3] = pool + 2 * AREA + 4 + {row} * L;
    order[i] = {order};
    starts[i] = i * (i % 3 + 1) % N;
  }}
  struct view w = {{n, ld, q}};
#pragma weft serial
  for (int round = 0; round < {rounds}; round++) {{
{calls}
  }}
  mix_all(pool, 3 * AREA), mix_all(&G[0][0], L * L), mix_all(&H[0][0], L * L);
  mix_all(V, L), mix_all(W, L), mix_all((T *)cells, 5 * L), mix(shared_total), mix(bins[1] + 3 * bins[6]);
  printf("%llx\\n", hash);
  return 0;
}}
"""


@dataclass
class Scope:
    """What the statement being written may use."""

    indices: list[str] = field(default_factory=list)
    temporaries: list[str] = field(default_factory=list)

    def inner(self, *indices: str) -> "Scope":
        return Scope([*self.indices, *indices], list(self.temporaries))


class Choices:
    """What the writers of both languages share."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0
        self.written: list[str] = []
        self.read: list[str] = []
        self.wildness = 0.0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"


class Writer(Choices):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.element = self.random.choice(ELEMENTS)
        self.is_real = self.element in ("double", "float")

    def constant(self) -> str:
        if self.is_real:
            return f"(T){self.pick('0.25', '0.3', '-0.4', '0.125', '0.7')}"
        return self.pick("3u", "5u", "7u", "1u")

    def subscript(self, index: str, scope: Scope, is_write: bool) -> str:
        if self.chance(self.wildness):
            other = self.random.choice(scope.indices)
            return self.pick(
                other, f"{index} + {other}", f"2 * {index}", f"{index} / 2", f"n - {index}", "1",
                f"order[{index}]", f"clamp({index} - 2, 0, n)", f"{index} % 5", "m / 2",
            )  # fmt: skip
        if not is_write and self.chance(0.3):
            return f"{index} {self.pick('+ 1', '- 1', '+ 2')}"
        return index

    def place(self, scope: Scope, is_write: bool) -> str:
        array = self.random.choice(self.written if is_write else self.read)
        if is_write or self.chance(0.6):
            first, second = scope.indices[0], scope.indices[min(1, len(scope.indices) - 1)]
        else:
            first, second = self.random.choice(scope.indices), scope.indices[-1]
        if self.chance(0.2):
            first, second = second, first
        i, j = (f"(int)({self.subscript(k, scope, is_write)})" for k in (first, second))
        return self.element_of(array, i, j, is_write)

    def element_of(self, array: str, i: str, j: str, is_write: bool = False) -> str:
        if array in ("G", "H"):
            return f"{array}[{i} + {MARGIN}][{j} + {MARGIN}]"
        if array in ("V", "W"):
            return f"{array}[{i} + {MARGIN}]"
        if array == "cells":
            return f"cells[{i} + {MARGIN}].{self.pick('x', 'y', 'v[1]')}"
        if array == "rows":
            return f"rows[{i}][{j}]"
        if array == "w":
            return f"w->data[{i} * w->step + {j}]" if is_write else f"at(w, {i}, {j})"
        if array == "vla":
            return f"vla[{i}][{j} + {MARGIN}]"
        return f"{array}[{i} * ld + {j}]"

    def either_way(self, array: str, i: str, j: str, is_write: bool = False) -> str:
        first, second = self.random.sample([i, j], 2)
        return self.element_of(array, first, second, is_write)

    def value(self, scope: Scope, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.15):
            if scope.temporaries and self.chance(0.4):
                return self.random.choice(scope.temporaries)
            if self.chance(0.15):
                return self.pick(self.constant(), "alpha", f"(T){self.random.choice(scope.indices)}")
            return self.place(scope, False)
        a, b = self.value(scope, depth - 1), self.value(scope, depth - 1)
        forms = [f"({a} + {b})", f"({a} - {b})", f"({self.constant()} * {a} + {b})", f"({a} > {b} ? {a} : {b})"]
        forms += [f"blend({a}, {b})", f"({a} < alpha ? {b} * {self.constant()} : alpha)"]
        if self.is_real:
            forms += [f"({a} * {b})", f"({a} / (fabs({b}) + 1))", f"(sqrt(fabs({a})) - {b})"]
        else:
            forms += [f"({a} ^ {b})", f"({a} * {b} % 1009u)", f"({a} >> 2 | {b})"]
        if self.chance(0.05):
            return f"pick({a}, {b}, (int){scope.indices[-1]})"
        return f"(T){self.random.choice(forms)}"

    def condition(self, scope: Scope) -> str:
        i, j = (f"(int){self.random.choice(scope.indices)}" for _ in range(2))
        data = f"{self.place(scope, False)} > alpha"
        return self.pick(data, data, f"{i} < {j} + 2", f"{i} != {j}", f"{i} % 3", f"{i} > 1 && {data}", "m > 9")

    def statement(self, scope: Scope, depth: int) -> str:
        roll, value = self.random.random(), self.value(scope)
        if roll < 0.12:
            name = self.fresh("t")
            scope.temporaries.append(name)
            return f"T {name} = {value};"
        if roll < 0.2 and scope.temporaries:
            return f"{self.random.choice(scope.temporaries)} {self.pick('+=', '=', '-=')} {value};"
        if roll < 0.28:
            return self.carrying(scope, value)
        if roll < 0.36:
            otherwise = f" else {{ {self.statement(scope.inner(), 0)} }}" if self.chance(0.4) else ""
            return f"if ({self.condition(scope)}) {{ {self.statement(scope.inner(), depth)} }}{otherwise}"
        if roll < 0.42:
            return self.pick(self.iteration(scope), self.scratch(scope), self.calling(scope, value))
        if roll < 0.6 and depth > 0:
            return self.loop(scope, depth)
        return f"{self.place(scope, True)} {self.pick('=', '=', '+=', '-=')} {value};"

    def carrying(self, scope: Scope, value: str) -> str:
        index, name = f"(int){scope.indices[-1]}", self.fresh("x")
        return self.pick(
            f"sum += {value};", f"count += {value} > alpha;", f"last = {value};", f"best = fmax(best, {value} + 1);" if self.is_real else "count--;", "count += 3;",
            f"{{ T {name} = {value}; if ({name} > best) best = {name}, where = {index}; }}",
            f"{{ T {name} = {value}; best = {name} >= best ? {name} : best; }}",
            f"if ({self.condition(scope)}) where = {index};", f"bins[({index} + 3) * 5 % 8] += {value} > alpha;", f"shared_total += {value};",
            f"bits ^= (unsigned){index} * 2654435761u;", f"*total += {value};",
        )  # fmt: skip

    def iteration(self, scope: Scope) -> str:
        x, k = self.fresh("x"), self.fresh("k")
        return (
            f"{{ T {x} = {self.value(scope, 1)}; int {k} = 0;"
            f" while ({k} < 6 && {x} {self.pick('>', '!=')} alpha) {{ {x} = {x} * {self.constant()}; {k}++; }}"
            f" {self.place(scope, True)} = {x} + (T){k}; }}"
        )

    def scratch(self, scope: Scope) -> str:
        k, length = self.fresh("k"), self.pick("3", "3", "7", "m")
        array = self.pick(self.fresh("s"), "W", "spare")
        declaration = f"T {array}[{self.pick('N + 8', 'm + 8')}];" if array[1:].isdigit() else ""
        if self.chance(0.2):
            return (
                f"{{ {declaration} memset({array}, 0, {length} * sizeof(T)); {array}[0] = {self.value(scope, 1)};"
                f" memcpy(&H[(int){scope.indices[0]}][1], {array}, sizeof(T) * {length}); }}"
            )
        release = ""
        if declaration and self.chance(0.4):
            allocation = self.pick("malloc((m + 8) * sizeof(T))", "calloc(m + 8, sizeof(T))")
            declaration, release = f"T *{array} = {allocation}; if (!{array}) abort();", f"free({array});"
        shift = "+ 1" if self.chance(0.15) and not declaration else ""
        return (
            f"{{ {declaration} for (int {k} = 0; {k} < {length}; {k}++)"
            f" {array}[{k}] = {self.value(scope, 1)} + (T){k};"
            f" for (int {k} = 0; {k} < {length}; {k}++) {self.place(scope, True)} += {array}[{k} {shift}]; {release} }}"
        )

    def calling(self, scope: Scope, value: str) -> str:
        index, label, k = f"(int){scope.indices[0]}", self.fresh("skip"), self.fresh("k")
        store = f"{self.place(scope, True)} = {value};"
        return self.pick(
            f"{{ if ({self.condition(scope)}) goto {label}; {store} {label}:; }}",
            f"{{ int {k} = 0; {label}: {store} if (++{k} < 3 && {self.condition(scope)}) goto {label}; }}",
            f"if (verbose) mix({index}), fflush(stdout);", f"assert({index} < 2 * N);",
            f"bump(&{self.place(scope, True)}, {value});", f"turn(&cells[{index}], {value});",
            f"bump(&sum, {value});", f"if ({self.condition(scope)}) goto_next",
            f"switch ({index} % 4) {{ case 0: case 2: {self.place(scope, True)} = {value}; break;"
            f" default: {self.place(scope, True)} += alpha; }}",
        )  # fmt: skip

    def loop(self, scope: Scope, depth: int) -> str:
        i = self.fresh("i")
        body = self.body(scope.inner(i), depth - 1)
        return self.around(i, body, scope)

    def body(self, scope: Scope, depth: int) -> str:
        if depth > 0 and self.chance(0.55):
            return self.loop(scope, depth)
        return " ".join(self.statement(scope, depth) for _ in range(self.random.randint(1, 3)))

    def around(self, i: str, body: str, scope: Scope) -> str:
        """One of the many spellings of a loop that keeps `i` within 0 to N."""
        low, high = self.pick("0", "0", "0", "1", "2"), self.pick("n", "n", "m", "n - 1", "N")
        if scope.indices and self.chance(0.25):
            outer = f"(int){self.random.choice(scope.indices)}"
            low, high = self.random.choice(
                [(outer, high), (low, outer), (f"{outer} + 1", high), (f"starts[{outer}]", f"starts[{outer} + 1]")]
            )
        skipping = body.replace("goto_next", self.pick("continue;", "continue;", "break;"))
        plain = body.replace("goto_next", "count++;")
        counter = self.pick("int", "int", "long", "size_t", "unsigned", "short")
        forms = [f"for ({counter} {i} = {low}; {i} < ({counter})({high}); {i}++) {{ {skipping} }}"] * 7 + [
            f"for (int {i} = {high} - 1; {i} >= {low}; {i}--) {{ {skipping} }}",
            f"for ({counter} {i} = {low}; {i} <= ({counter})({high}); {i} += {self.pick('2', '3')}) {{ {skipping} }}",
            f"{{ int {i} = {low}; while ({i} < {high}) {{ {plain} ++{i}; }} where = {i}; }}",
            f"for ({counter} {i} = {high}; {i}-- > 0;) {{ {skipping} }}",
            f"for (size_t {i} = 0; {i} != (size_t)n; ++{i}) {{ {skipping} }}",
            f"{{ int {i} = 0; do {{ {plain} }} while (++{i} < {high}); }}",
            f"for (T *{i}p = V; {i}p < V + ({high}); {i}p++) {{ int {i} = {i}p - V; {skipping} *{i}p += alpha; }}",
        ]
        return self.random.choice(forms)

    def product(self) -> str:
        """A contraction, in any loop order, possibly triangular, in place or through a scalar."""
        c, a, b = self.random.choice(self.written), *self.random.choices(self.read, k=2)
        target = self.either_way(c, "i", "j", True)
        x, y = self.either_way(a, "i", "k"), self.either_way(b, "k", "j")
        term = self.pick(f"{x} * {y}", f"alpha * {x} * {y}", f"({x} - {y}) * ({x} - {y})", f"{x} * {y} * alpha")
        term = f"(T)({term})" if self.is_real else f"(T)({term.replace('*', '* 1u *')})"
        if self.chance(0.35):
            k_range = self.pick("0; k < m", "0; k < j", "0; k < i", "i + 1; k < n", "0; k < (i < j ? i : j)")
            return (
                f"for (int i = 0; i < n; i++) for (int j = {self.pick('0', '0', 'i')}; j < {self.pick('m', 'n', 'i')}; j++)"
                f" {{ T acc = {self.pick('0', target)}; for (int k = {k_range}; k++) acc {self.pick('+=', '-=')} {term};"
                f" {target} = {self.pick('acc', 'acc * alpha', f'acc + {target}')}; }}"
            )
        text = self.pick(
            f"{target} += {term};", f"{target} -= {term};", f"{target} = {target} < {term} ? {target} : {term};"
        )
        order = self.random.sample(["i", "j", "k"], 3)
        for level in (2, 1, 0):
            index, outer = order[level], order[:level]
            low = self.pick("0", "0", "0", *(f"{o} + 1" for o in outer))
            text = f"for (int {index} = {low}; {index} < {self.pick('n', 'n', 'm', *outer)}; {index}++) {{ {text} }}"
        return text

    def sweeps(self) -> str:
        """Stencils under a time loop, between two arrays or in place."""
        arrays = self.random.choices(self.written + self.read, k=2)
        parts = []
        for _ in range(self.random.randint(1, 3)):
            shifts = [self.random.choices(["", "", " + 1", " - 1"], k=2) for _ in range(3)]
            terms = " + ".join(self.element_of(arrays[1], f"(i{a})", f"(j{b})") for a, b in shifts)
            parts.append(
                f"for (int i = 1; i < n; i++) for (int j = {self.pick('0', '1')}; j < m; j++)"
                f" {self.element_of(arrays[0], 'i', 'j', True)} = {self.constant()} * ({terms});"
            )
            arrays.reverse()
        return f"for (int t = 0; t < {self.pick('7', 'm / 4')}; t++) {{ {' '.join(parts)} }}"

    def window(self) -> str:
        """A filter whose window is clamped or cut at the borders."""
        target, source = self.random.choice(self.written), self.random.choice(self.read)
        radius, step = self.pick("1", "2", "m % 4"), self.pick("0", "1", "1", "m % 2")
        clamped = self.element_of(source, f"clamp(i + d * ({step}), 0, n - 1)", "clamp(j + d, 0, m - 1)")
        cut = f"if (j + d >= {self.pick('0', '1')} && j + d < m) acc += {self.element_of(source, 'i', '(j + d)')};"
        result = (
            "acc"
            if self.is_real
            else self.pick("acc", "(T)((unsigned)acc / (n + 1u))", "(T)((int)(acc % 999u - 500) / (3 - n))")
        )
        return (
            f"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {{ T acc = 0;"
            f" for (int d = -({radius}); d <= {radius}; d++) {self.pick(f'acc += {clamped} * alpha;', cut)}"
            f" {self.element_of(target, 'i', 'j', True)} = {result}; }}"
        )

    def swapping(self) -> str:
        """A stencil between two or three buffers that change places after each step."""
        rotation = self.pick("a = b; b = t;", "a = b; b = t;", "a = b; b = c; c = t;", "a = b;")
        terms = " + ".join(
            f"a[(i{self.pick('', ' + 1', ' - 1')}) * ld + j{self.pick('', ' + 1', ' - 1')}]" for _ in "123"
        )
        return (
            f"{{ T *a = p, *b = q, *c = &G[3][3]; for (int s = {self.pick('0', '1')}; s < {self.pick('7', 'm / 4')}; s++) {{"
            f" for (int i = 1; i < n; i++) for (int j = 0; j < m; j++) b[i * ld + j] = {self.constant()} * ({terms});"
            f" T *t = a; {rotation} }} where = (a == p) + 2 * (b == p); }}"
        )

    def table(self) -> str:
        """A recurrence over a table, or a sweep over one colour of a chessboard."""
        array, other = self.random.choice(self.written), self.random.choice(self.read)
        shifts = [("", " - 1"), *self.random.choices([(" - 1", ""), (" - 1", " - 1"), (" - 1", " + 1"), (" + 1", ""), ("", ""), ("", " + 2")], k=2)]  # fmt: skip
        a, b, c = (self.element_of(array, f"(i{down})", f"(j{across})") for down, across in shifts)
        target, outside = self.element_of(array, "i", "j", True), self.either_way(other, "i", self.pick("j", "1"))
        update = self.pick(
            f"{target} = {self.constant()} * ({a} + {b} + {c}) + {outside};",
            f"if ({outside} > alpha) {target} = {b} + alpha; else {target} = {a} > {c} ? {a} : {c};",
            f"if ({outside} > {b}) {target} = {a};",
        )
        columns = self.pick("0; j < m; j++)", "0; j < m; j++)", "1; j < m; j++)", "i % 2; j < m; j += 2)", "0; j < m; j++) if ((i + j) % 2 == 1)")  # fmt: skip
        return f"for (int i = 1; i < n; i++) for (int j = {columns} {{ {update} }}"

    def periodic(self) -> str:
        """Neighbours on a torus, by a table of directions, through a small array or record."""
        target, source = self.random.choice(self.written), self.random.choice(self.read)
        counter = self.pick("int", "int", "long", "size_t")
        cell = self.element_of(source, "(int)((i + down[d] + n) % n)", f"(int)((j + across[d] + {self.pick('m', 'm', '2 * m')}) % m)")  # fmt: skip
        result = self.pick("s[0] + s[4]", "s[back[2]]", "s[0] > alpha ? s[1] : s[2] * alpha", "s[(i + j) % 5]")
        order = self.pick("", "for (int d = 0; d < 3; d++) for (int e = d + 1; e < 5; e++) if (s[e] < s[d]) { T t = s[d]; s[d] = s[e]; s[e] = t; }")  # fmt: skip
        return (
            f"for ({counter} i = 0; i < n; i++) for ({counter} j = 0; j < m; j++) {{ T s[5];"
            f" for (int d = 0; d < 5; d++) s[d] = {cell}; {order} struct cell c = {{{result}, s[3]}}, e = c;"
            f" turn(&e, s[1]); {self.element_of(target, 'i', 'j', True)} = e.x + e.y + c.v[1]; }}"
        )

    def searching(self) -> str:
        """Long iterations that suit vector lanes: sliding bounds, a row read again and again, a random walk."""
        target, source, other = self.random.choice(self.written), *self.random.choices(self.read, k=2)
        span = self.pick("0; j < m", "0; j < i", "i + 1; j < n", "0; j < n - i", "0; j < m && j <= i", "i; j < i + m / 2 && j < n")  # fmt: skip
        length = self.pick("3", "12", "m") if "m" in span else self.pick("3", "11")
        gap = f"(T)({self.element_of(source, 'i', 'k')} - {self.element_of(other, 'j', 'k')})"
        finish = self.pick("d", "round(9 * d)", "floor(7 * d) + ceil(d)", "fmin(d, alpha)", "copysign(d, alpha)") if self.is_real else self.pick("d", "(signed char)d", "(_Bool)(d & 4) + (unsigned short)(d * 3u)")  # fmt: skip
        step = self.pick(
            "if (d < near) near = d, found = j;", "near = near * alpha + d;", "if (d > alpha) near += d * alpha; else found++;",
            "if (d > near) { int at = 2; while (at > 0 && kept[at - 1] < d) kept[at] = kept[at - 1], at--; kept[at] = d; near = kept[2]; }",
            "near += alpha * draw(&state); if (draw(&state) < 9) { count++; break; }",
        )  # fmt: skip
        closing = self.pick("", "", "last = near;", "tally[found % 40 + 2] += 2;", "if (found < 20) tally[found]++;", "best = fmax(best, fabs(near));" if self.is_real else "if (near > best) best = near;")  # fmt: skip
        return (
            f"{{ int *tally = calloc(42, sizeof(int)); for (int i = 0; i < n; i++) {{ T near = alpha, kept[3] = {{0}}; int found = 0;"
            f" unsigned state = i + 1u; for (int j = {span}; j++) {{ T d = 0; for (int k = 0; k < {length}; k++)"
            f" d += {gap} * alpha; d = (T)({finish}); {step} }} {self.element_of(target, 'i', '1', True)} = near + kept[1] + (T)found; {closing} }}"
            f" for (int k = 0; k < 42; k++) mix(tally[k]); free(tally); }}"
        )

    def function(self, name: str) -> str:
        arrays = ["G", "G", "H", "H", "p", "p", "q", "V", "cells", "rows", "w", "vla"]
        self.written = self.random.sample(arrays, self.random.randint(1, 2))
        others = [array for array in arrays if array not in self.written]
        self.read = self.random.sample(others, 2) + (self.written if self.chance(0.35) else [])
        self.wildness = self.random.choice([0, 0, 0.05, 0.3])

        def anything() -> str:
            return self.loop(Scope(), self.random.randint(1, 3))

        shapes = [self.product, self.sweeps, self.window, self.swapping, self.table, self.periodic, self.searching]
        nest = self.random.choices([*shapes, anything], [17, 7, 6, 4, 8, 6, 12, 40])[0]()
        results = "".join(
            f" mix({result});" for result in ("sum", "best", "last", "where", "count", "bits") if self.chance(0.7)
        )
        return (
            f"{self.pick('static ', '')}void {name}(int n, int m, int ld, T *p, T *q, T **rows, struct view *w,\n"
            f"    int wide, T vla[][wide], T alpha, T *total) {{\n"
            f"  T sum = 1, best = 0, last = 2, *spare = malloc(L * sizeof(T)); int where = -1; unsigned count = 0, bits = 0;\n"
            f"  fill(spare, L, 9);\n  {nest.replace('; ', ';' + chr(10) + '  ')}\n  free(spare);{results}\n}}\n"
        )

    def program(self) -> str:
        size = self.random.choice([11, 37, 70, 130, 210])
        names = [f"nest{k}" for k in range(self.random.randint(1, 2))]
        prelude = PRELUDE.format(
            element=self.element, size=size, verbose=self.pick("0", "0", "0", "1"), half="(T)0.5" if self.is_real else "3u",
            sample="(T)((int)(key >> 20) - 2000) / 9000" if self.is_real else "(T)(key >> 9)",
        )  # fmt: skip
        call = "    {}(n, m, ld, p, q, rows, &w, L, (T(*)[L])({}), {}, {});"
        calls = [
            call.format(name, self.pick("p + AREA", "p + AREA", "p"), self.constant(), self.pick("&W[L - 1]", "p + 5"))
            for name in names
        ]
        main = MAIN.format(
            n=size - self.random.randint(0, 3), m=self.random.choice([size, size - 1, size // 2 + 1, 0]),
            stride=self.pick("L", "L", "L", "N + 2", "N / 2"), q_offset=self.pick("AREA", "AREA", "AREA", "0", "1"),
            row=self.pick("i", "i", "(L - 1 - i)", "(i / 2)"), order=self.pick("i * 7 % N", "i % N / 2"),
            rounds=1 if size > 150 else 3, calls="\n".join(calls),
        )  # fmt: skip
        return prelude + "".join(self.function(name) for name in names) + main


def program(seed: int) -> str:
    return Writer(seed).program()


if __name__ == "__main__":
    print(program(int(sys.argv[1])))
