#!/usr/bin/env python3
"""Print a C99 program, without undefined behaviour, that is rich in variable-length arrays, local
types, shadowing, macros and jumps. Usage: random_scopes.py SEED"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

NAMES = ["x", "y", "t", "u", "w"]
TYPES = ["word", "cell", "item"]
PRELUDE = """#include <stdio.h>
#define SIZE 24
#define TWICE(v) ((v) + (v))
#define MIX(p, q) p ^ q
#define STEP(v) do { v = v * 5u + 1u; } while (0)
typedef unsigned word;
static unsigned g[SIZE], h[SIZE], grid[SIZE][SIZE], total;
static double real[SIZE];
static volatile int source = 11;
"""


@dataclass
class Scope:
    """What is visible. A name in `own` was declared in this very block."""

    values: list[str] = field(default_factory=list)
    constants: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)
    own: set[str] = field(default_factory=set)
    exits: list[str] = field(default_factory=list)

    def inner(self) -> "Scope":
        lists = (self.values, self.constants, self.types, self.arrays, self.counters)
        values, constants, types, arrays, counters = (list(each) for each in lists)
        return Scope(values, constants, types, arrays, counters, set(), list(self.exits))

    def claim(self, name: str) -> bool:
        if name in self.own:
            return False
        self.own.add(name)
        for names in (self.values, self.constants, self.types, self.arrays):
            names[:] = [each for each in names if each != name]
        return True


def indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


class Writer:
    """Every array has at least n + 2 elements, and every counter runs from 1 to at most n."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.labels = 0
        self.helpers: list[str] = []

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def subscript(self, scope: Scope) -> str:
        if not scope.counters or self.chance(0.1):
            return self.random.choice(["0", "2", "n", "n - 1"])
        counter = self.random.choice(scope.counters[-2:])
        return counter + self.random.choice([""] * 6 + [" - 1", " + 1"])

    def element(self, scope: Scope) -> str:
        if len(scope.counters) > 1 and self.chance(0.6):
            outer, inner = scope.counters[-2:]
            shift = self.random.choice([""] * 5 + [" - 1", " + 1"])
            return f"{self.random.choice(['grid', 'table'])}[{outer}{shift}][{inner}]"
        return f"{self.random.choice(scope.arrays)}[{self.subscript(scope)}]"

    def value(self, scope: Scope, depth: int = 2) -> str:
        pick = self.random.choice
        if depth == 0 or self.chance(0.2):
            leaves = [self.element(scope), self.element(scope), f"{self.random.randrange(1, 99)}u", "(unsigned)n"]
            leaves += scope.values * 2 + scope.constants + [f"(unsigned){counter}" for counter in scope.counters]
            if self.chance(0.06):
                leaves = [f"(unsigned)sizeof({name})" for name in scope.types + scope.values] or leaves
            return pick(leaves)
        left, right = self.value(scope, depth - 1), self.value(scope, depth - 1)
        forms = [f"({left} + {right})"] * 3 + [f"({left} * {right})", f"({left} - {right})", f"TWICE({left})"]
        forms += [f"(MIX({left}, {right}))", f"({left} / ({right} % 7u + 1u))"]
        if self.helpers and self.chance(0.15):
            forms = [f"{pick(self.helpers)}({left}, {right})"]
        if scope.types and self.chance(0.1):
            forms = [f"(unsigned)({pick(scope.types)}){left}"]
        return pick(forms)

    def assignment(self, scope: Scope) -> list[str]:
        target = self.random.choice(scope.values) if scope.values and self.chance(0.25) else self.element(scope)
        if self.chance(0.04):
            return [f"STEP({target});"]
        if self.chance(0.06):
            place = self.subscript(scope)
            return [f"real[{place}] = real[{place}] * 0.5 + n * 0.25;"]
        remark = f"  /* note {self.random.randrange(99)} */" if self.chance(0.1) else ""
        return [f"{target} {self.random.choice(['=', '=', '+=', '^='])} {self.value(scope)} + 1u;{remark}"]

    def declaration(self, scope: Scope) -> list[str]:
        name = self.random.choice(NAMES)
        if not scope.claim(name):
            return []
        kind = self.random.choice([*scope.types, "unsigned"])
        value = self.value(scope)
        form = self.random.random()
        (scope.constants if 0.85 < form <= 0.95 else scope.values).append(name)
        if form < 0.25:
            return [f"{kind} {name};", f"{name} = {value};"]
        if form < 0.35 and scope.claim(name + "2"):
            scope.values.append(name + "2")
            return [f"{kind} {name} = {value}, {name}2 = {name} + 3u;"]
        if form > 0.95:
            return [f"static unsigned {name} = 4;"]
        return [f"{'const ' * (form > 0.85)}{kind} {name} = {value};"]

    def local_type(self, scope: Scope) -> list[str]:
        name = self.random.choice(TYPES)
        form = self.random.random()
        if form < 0.6 and scope.claim(name):
            scope.types.append(name)
            return [f"typedef {self.random.choice(['unsigned', 'unsigned long', 'unsigned'])} {name};"]
        if form < 0.8 and scope.claim("LIMIT"):
            scope.constants.append("LIMIT")
            return [f"enum {{ LIMIT = {self.random.randrange(2, 9)} }};"]
        if not scope.claim("pair"):
            return []
        scope.values[:] = [each for each in scope.values if each != "pair.low"]
        value = self.value(scope)
        scope.values.append("pair.low")
        head = ["struct pair { unsigned low, high; };", "struct pair pair;"]
        return [*(head if self.chance(0.5) else ["struct { unsigned low; } pair;"]), f"pair.low = {value};"]

    def array(self, scope: Scope) -> list[str]:
        name = self.random.choice(["p", "q"])
        if not scope.claim(name):
            return []
        length = f"{name}_length"
        head = self.random.choice(
            [
                [f"unsigned {name}[n + 2];"],
                [f"int {length};", f"{length} = n + 2;", f"unsigned {name}[{length}];", f"{length} = 0;"],
                [f"typedef unsigned {name}_row[n + 2];", f"{name}_row {name};"],
            ]
        )
        scope.arrays.append(name)
        # Nothing may jump into its scope.
        return [*head, f"for (int z = 0; z < n + 2; z++) {name}[z] = (unsigned)(z + sizeof {name});"]

    def header(self, counter: str, is_declared: bool) -> str:
        start = f"int {counter}" if is_declared else counter
        forms = [f"{start} = 1; {counter} < n; {counter}++"] * 6 + [
            f"{start} = 1; {counter} <= n; ++{counter}",
            f"{start} = n; {counter} > 0; {counter}--",
            f"{start} = 1; {counter} < n; {counter} += 2",
            f"{start} = 1; {counter} < 4; {counter}++",
            f"{start} = 1; {counter} < 9; {counter}++",
        ]
        return f"for ({self.random.choice(forms)})"

    def loop(self, scope: Scope, depth: int) -> list[str]:
        if len(scope.counters) == 3:
            return []
        counter = "ijk"[len(scope.counters)]
        header = self.header(counter, self.chance(0.7))
        lines = []
        for _ in range(2 if self.chance(0.3) else 1):
            inner = scope.inner()
            inner.counters.append(counter)
            inner.exits += ["break;", "continue;"]
            shape = self.random.random()
            if shape < 0.35 and len(inner.counters) < 3:
                body = self.loop(inner, depth - 1)
            elif shape < 0.6:
                body = self.assignment(inner) + (self.assignment(inner) if self.chance(0.6) else [])
            else:
                body = self.block(inner, depth - 1, self.random.randrange(2, 6))
            is_one = len(body) == 1 and not body[0].startswith(("typedef", "enum")) and not inner.own
            lines += [header, *indented(body)] if is_one else [header + " {", *indented(body), "}"]
        return lines

    def branch(self, scope: Scope, depth: int) -> list[str]:
        tests = [f"{self.value(scope, 1)} % 3u == 1u", "known == 42", "known > 50", "n < 0", "n > known"]
        lines = [f"if ({self.random.choice(tests)}) {{", *indented(self.block(scope.inner(), depth - 1, 2))]
        if self.chance(0.4):
            lines += ["} else {", *indented(self.block(scope.inner(), depth - 1, 2))]
        return [*lines, "}"]

    def jump(self, scope: Scope, depth: int) -> list[str]:
        test = f"if ({self.value(scope, 1)} % 5u == 2u)"
        if scope.exits and self.chance(0.5):
            return [f"{test} {self.random.choice(scope.exits)}"]
        inner = scope.inner()
        if self.chance(0.3):
            cases = [f"case {value}:" for value in range(2)] + ["default:"]
            body = [line for case in cases for line in (case, *indented([*self.assignment(inner), "break;"]))]
            return [f"switch ({self.value(scope, 1)} % 3u) {{", *body, "}"]
        self.labels += 1
        label = f"past{self.labels}"
        inner.exits.append(f"goto {label};")
        body = indented(self.block(inner, depth - 1, 3))
        return [f"{test} goto {label};", "{", *body, "}", f"{label}:", *self.assignment(scope)]

    def block(self, scope: Scope, depth: int, size: int) -> list[str]:
        simple: list[Callable[[Scope], list[str]]] = [self.assignment] * 8
        simple += [self.declaration] * 5
        simple += [self.local_type, self.local_type, self.array]
        nested = [self.loop] * (3 if scope.counters else 9) + [self.branch, self.jump, self.plain_block]
        lines = []
        for _ in range(size):
            if self.chance(0.08):
                lines += ["", f"// part {self.random.randrange(99)}"]
            is_nested = depth > 0 and self.chance(0.25 if scope.counters else 0.55)
            lines += self.random.choice(nested)(scope, depth) if is_nested else self.random.choice(simple)(scope)
        used = [name for name in scope.values if name.split(".")[0] in scope.own and self.chance(0.85)]
        used += [f"{name}[1]" for name in scope.arrays if name in scope.own]
        return lines + ([f"{self.element(scope)} += {' + '.join(used)};"] if used else self.assignment(scope))

    def plain_block(self, scope: Scope, depth: int) -> list[str]:
        return ["{", *indented(self.block(scope.inner(), depth - 1, 4)), "}"]

    def helper(self, name: str) -> list[str]:
        bodies = [
            ["return x * 3u + y;"],
            ["word t = x ^ y;", "if (t % 3u == 0) return y;", "return t + TWICE(x);"],
            ["typedef unsigned long cell;", "cell w = x;", "for (int i = 0; i < 3; i++) w = w * 3 + y;", "return (unsigned)w;"],
        ]  # fmt: skip
        head = f"static unsigned {name}(unsigned x, unsigned y) {{"
        return [head, *indented(self.random.choice(bodies)), "}"]

    def program(self) -> str:
        lines = [PRELUDE]
        for name in ("blend", "stir"):
            lines += self.helper(name)
            self.helpers.append(name)
        qualifier = self.random.choice(["restrict ", "restrict ", ""])
        second = "h" if qualifier or self.chance(0.5) else "g + 1"
        scope = Scope(types=["word"], arrays=["a", "b", "c"], own={"a", "b", "c"})
        body = [
            "int i = 0, j = 0, k = 0, ten = 10, known = 2 * (2 * ten + 1);",
            "unsigned c[n + 2], table[n + 2][n + 2];",
            "for (int r = 0; r < n + 2; r++) {",
            "    c[r] = blend((unsigned)r, 7u) + stir(3u, (unsigned)known);",
            "    for (int s = 0; s < n + 2; s++) table[r][s] = (unsigned)(r * s + i + j + k) % 13u * c[r / 2];",
            "}",
            *self.block(scope, 3, self.random.randrange(4, 9)),
            "for (int r = 0; r < n * n; r++) total = total * 31u + c[r % n] + table[r / n][r % n] + a[1] + b[1];",
        ]
        lines += [f"static void work(int n, unsigned *{qualifier}a, unsigned *{qualifier}b) {{", *indented(body), "}"]
        main = [
            "for (int r = 0; r < SIZE * SIZE; r++) g[r % SIZE] = h[r / SIZE] = grid[r / SIZE][r % SIZE] = r * 7 % 23;",
            f"work({self.random.choice(['source', 'source', '9', '20'])}, g, {second});",
            "for (int r = 0; r < SIZE * SIZE; r++)",
            "    total = total * 33u + g[r % SIZE] + h[r % SIZE] * 3u + grid[r / SIZE][r % SIZE] + (unsigned)real[r % SIZE];",
            'printf("%u %d\\n", total, source);',
            "return 0;",
        ]
        return "\n".join([*lines, "int main(void) {", *indented(main), "}", ""])


def program(seed: int) -> str:
    return Writer(seed).program()


if __name__ == "__main__":
    print(program(int(sys.argv[1])), end="")
