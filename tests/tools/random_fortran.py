#!/usr/bin/env python3
"""Write a random Fortran program of loop nests and array statements, the same for the same seed.

Odd seeds give fixed form. Every program conforms to the standard and prints a digest of all that
its nests can change.
"""

import sys

from random_nests import Choices, Scope

ELEMENTS = ["real(8)", "real(8)", "real(8)", "real(4)", "integer(8)", "complex(8)"]
MATRICES = ["g", "h", "p", "s", "field%u", "alias", "heap"]

PRELUDE = """module world
implicit none
integer, parameter :: top = {size}, l = 2*top + 8
type grid
integer :: rows
{element}, allocatable :: u(:,:)
end type
type cell
{element} :: x, y(3)
end type
{element}, target :: h(-3:l,-3:l)
{element}, pointer :: alias(:,:)
{element}, allocatable :: heap(:,:)
{element} :: v(-3:l), total = 0
type(cell) :: cells(-3:l)
integer :: order(-3:l), bins(0:7) = 0
integer(8) :: hash = 1
logical :: verbose = .false.
contains
elemental {element} function blend(a, b)
{element}, intent(in) :: a, b
blend = a*{half} + b
end function
subroutine bump(place, amount)
{element} :: place, amount
place = place + amount
end subroutine
subroutine spread_column(n, factor, from, to)
integer :: n, i
{element} :: factor, from(*), to(*)
do i = 1, n
to(i) = to(i) + factor*from(i)
end do
end subroutine
subroutine through_common(j, n, a)
integer :: j, n, i
{element} :: a(-3:l,-3:l), scratch(0:l)
common /work/ scratch
do i = 0, n
scratch(i) = blend(a(i,j), v(i))
end do
do i = 1, n
a(i,j) = scratch(i) - scratch(i - 1)
end do
end subroutine
subroutine mix(x)
real(8), intent(in) :: x
if (x == x) hash = ieor(hash, transfer(x, hash))
hash = ieor(hash, ishft(hash, 13))
hash = ieor(hash, ishft(hash, -7))
end subroutine
subroutine mix_all(n, x)
integer :: n, i
{element} :: x(n)
do i = 1, n
call mix(real(x(i), 8))
{imaginary}
end do
end subroutine
subroutine fill(n, x, key)
integer :: n, key, i
{element} :: x(n)
do i = 1, n
x(i) = {sample}
end do
end subroutine
"""

NEST = """subroutine {name}(n, m, ld, p, s, field, alpha)
integer :: n, m, ld, last, hits, {integers}
{element} :: p(-3:ld,-3:*), s(-3:,-3:), alpha, g(-3:l,-3:l), w(-3:l), acc, total2, {numbers}
real(8) :: best
type(grid) :: field
common /big/ g
w = v
total2 = 1
best = 0
last = -1
hits = 0
{nest}
call mix_all(1, [total2])
call mix(best + last + 3*hits)
{results}
end subroutine
"""

MAIN = """end module
program main
use world
implicit none
integer, volatile :: sizes(2) = [{n}, {m}]
integer :: i, round
integer, parameter :: area = (l + 4)**2
{element} :: g(-3:l,-3:l), scratch(0:l)
{element}, allocatable :: p(:,:), s(:,:)
type(grid) :: field
common /big/ g /work/ scratch
allocate (p(-3:l,-3:l), s(2*l + 9,l + 5), field%u(-3:l,-3:l), heap(-3:l,-3:l))
{association}
call fill(area, g, 1); call fill(area, h, 2); call fill(area, p, 3)
call fill(size(s), s, 4); call fill(area, field%u, 5); call fill(area, heap, 6)
call fill(l + 4, v, 7)
scratch = 0
do i = -3, l
order(i) = {order}
cells(i) = cell(v(i), v(l - 3 - i))
end do
do round = 1, {rounds}
{calls}
end do
call mix_all(area, g); call mix_all(area, h); call mix_all(area, p)
call mix_all(size(s), s); call mix_all(area, field%u); call mix_all(area, heap)
call mix_all(area, alias); call mix_all(l + 4, v); call mix_all(l + 4, cells%x)
call mix_all(l + 1, scratch); call mix_all(1, [total])
print '(z16, 8i9)', hash, bins
end
"""


class Writer(Choices):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.element = self.random.choice(ELEMENTS)
        self.is_integer = self.element.startswith("integer")
        self.integers: list[str] = []
        self.numbers: list[str] = []
        self.label = 100

    def declared(self, stem: str, names: list[str]) -> str:
        names.append(self.fresh(stem))
        return names[-1]

    def next_label(self) -> int:
        self.label += 10
        return self.label

    def constant(self) -> str:
        if self.is_integer:
            return self.pick("3_8", "(-2_8)", "1_8")
        if self.element.startswith("complex"):
            return self.pick("(0.25d0, -0.5d0)", "(0.3d0, 0.1d0)")
        return self.pick("0.25_k", "0.3_k", "(-0.4_k)", "0.7_k", "(0.7_k**5)").replace("k", self.element[5])

    def subscript(self, index: str, scope: Scope, is_write: bool) -> str:
        if self.chance(self.wildness):
            other = self.random.choice(scope.indices)
            return self.pick(
                other, f"{index} + {other}", f"2*{index}", f"{index}/2", f"n - {index}", "1",
                f"order({index})", f"max({index} - 2, 0)", f"mod({index}, 5)", f"min({index}, m)",
            )  # fmt: skip
        return f"{index} {self.pick('+ 1', '- 1', '+ 2')}" if not is_write and self.chance(0.3) else index

    def place(self, scope: Scope, is_write: bool) -> str:
        array = self.random.choice(self.written if is_write else self.read)
        slow, fast = scope.indices[0], scope.indices[min(1, len(scope.indices) - 1)]
        if not is_write and self.chance(0.4):
            slow, fast = self.random.choice(scope.indices), scope.indices[-1]
        if self.chance(0.2):
            slow, fast = fast, slow
        i, j = (self.subscript(index, scope, is_write) for index in (fast, slow))
        if array == "cells":
            return f"cells({j})%{self.pick('x', 'y(2)')}"
        return f"{array}({i}, {j})" if array in MATRICES else f"{array}({j})"

    def combined(self, a: str, b: str) -> str:
        forms = [f"({a} + {b})", f"({a} - {b})", f"({self.constant()}*{a} + {b})", f"blend({a}, {b})"]
        forms.append(f"merge({a}, {b}, real({a}, 8) > real(alpha, 8))")
        if self.is_integer:
            return f"mod({self.pick(*forms, f'ieor({a}, {b})', f'max({a}, {b})', f'modulo({a}, 7_8)*{b}')}, 9973_8)"
        forms += [f"({a}*{b})", f"({a}/(abs({b}) + 1))", f"({a}**2 - {b})"]
        if self.element.startswith("complex"):
            return self.pick(*forms, f"(conjg({a})/(2 + {b}*{b}))")
        return self.pick(*forms, f"(sqrt(abs({a})) - {b})", f"sign({a}, {b})", f"({a}**3 + {b}**5)")

    def value(self, scope: Scope, depth: int = 2) -> str:
        if depth > 0 and self.chance(0.85):
            return self.combined(self.value(scope, depth - 1), self.value(scope, depth - 1))
        if scope.temporaries and self.chance(0.4):
            return self.random.choice(scope.temporaries)
        return self.pick(f"({self.constant()})", "alpha") if self.chance(0.15) else self.place(scope, False)

    def condition(self, scope: Scope) -> str:
        i, j = (self.random.choice(scope.indices) for _ in range(2))
        data = f"real({self.place(scope, False)}, 8) > real(alpha, 8)"
        return self.pick(data, data, f"{i} < {j} + 2", f"{i} /= {j}", f"{i} > 1 .and. {data}", "m > 9")

    def statement(self, scope: Scope, depth: int) -> str:
        roll, value, index = self.random.random(), self.value(scope), scope.indices[-1]
        if roll < 0.12:
            scope.temporaries.append(self.declared("t", self.numbers))
            return f"{scope.temporaries[-1]} = {value}"
        if roll < 0.22:
            return self.pick(
                f"total2 = total2 + {value}", f"total = total + {value}", f"if ({self.condition(scope)}) hits = hits + 1",
                f"if ({self.condition(scope)}) last = {index}", f"bins(mod({index} + 3, 8)) = bins(mod({index} + 3, 8)) + 1",
                f"hits = max(hits, order({index}))", f"if (real({value}, 8) > best) best = real({value}, 8)",
                f"if (verbose) print *, {index}", "if (n < 0) stop 3",
            )  # fmt: skip
        if roll < 0.32:
            otherwise = f"else\n{self.statement(scope.inner(), 0)}\n" if self.chance(0.4) else ""
            return f"if ({self.condition(scope)}) then\n{self.statement(scope.inner(), depth)}\n{otherwise}end if"
        if roll < 0.42:
            return self.unusual(scope, value)
        if roll < 0.6 and depth > 0:
            return self.loop(scope, depth)
        target = self.place(scope, True)
        return f"{target} = {self.pick('', '', f'{target} + ')}{value}"

    def unusual(self, scope: Scope, value: str) -> str:
        j, label, k = scope.indices[0], self.next_label(), self.declared("k", self.integers)
        store = f"{self.place(scope, True)} = {value}"
        matrix = self.pick("g", "p", "heap", "field%u")
        return self.pick(
            f"acc = {value}\ncall bump({self.place(scope, True)}, acc)",
            f"if ({self.condition(scope)}) {self.pick('cycle', 'cycle', 'exit')}",
            f"if ({self.condition(scope)}) go to {label}\n{store}\n{label} continue",
            f"{k} = 0\n{label} {k} = {k} + 1\n{store}\nif ({k} < 3 .and. {self.condition(scope)}) go to {label}",
            f"select case (mod({j}, 4))\ncase (0, 2:3)\n{store}\ncase default\n{self.place(scope, True)} = alpha\nend select",
            f"call spread_column(m, alpha, h(1, {j}), {matrix}(1, {j}))",
            f"call through_common({j}, m, {matrix})",
            f"do {k} = 0, 4\nw({k}) = {value} + {k}\nend do\n{self.place(scope, True)} = sum(w(0:{self.pick('4', '4', '5')}))",
            f"{matrix}(1:m, {j}) = {matrix}({self.pick('1:m', '2:m + 1', 'm:1:-1')}, {j}) + v(1:m)*alpha",
        )

    def loop(self, scope: Scope, depth: int) -> str:
        i = self.declared("i", self.integers)
        inside = scope.inner(i)
        if depth > 1 and self.chance(0.55):
            body = self.loop(inside, depth - 1)
        else:
            body = "\n".join(self.statement(inside, depth - 1) for _ in range(self.random.randint(1, 3)))
        low, high = self.pick("1", "1", "0", "2"), self.pick("n", "n", "m", "n - 1", "top")
        if scope.indices and self.chance(0.25):
            outer = self.random.choice(scope.indices)
            low, high = self.random.choice([(outer, high), (low, outer), (f"{outer} + 1", f"min({high}, {outer} + 4)")])
        control = self.pick(
            *[f"{low}, {high}"] * 6, f"{high}, {low}, -1", f"{low}, {high}, 2", f"{low}, {high}, 1 + mod(m, 2)"
        )
        label = self.next_label()
        return self.pick(f"do {i} = {control}\n{body}\nend do", f"do {label} {i} = {control}\n{body}\n{label} continue")

    def product(self) -> str:
        c, a, b = self.random.choices(MATRICES, k=3)
        i, j, k = (self.declared(stem, self.integers) for stem in "ijk")
        target = f"{c}({i}, {j})"
        term = f"{a}({self.pick(f'{i}, {k}', f'{k}, {i}')})*{b}({k}, {j})"
        text, label = f"{target} = {target} {self.pick('+', '-')} {self.pick(term, 'alpha*' + term)}", self.next_label()
        if self.is_integer:
            text = f"{target} = ieor({target}, iand({term}, 8191_8))"
        if self.chance(0.3):
            return f"do {j} = 1, m\ndo {k} = 1, n\n{text.replace(f'({i}, ', '(1:n, ').replace(f', {i})', ', 1:n)')}\nend do\nend do"
        heads = [f"do {label} {index} = 1, {self.pick('n', 'n', 'm')}" for index in self.random.sample([i, j, k], 3)]
        return "\n".join([*heads, f"{label} {text}"])

    def section(self, is_write: bool) -> str:
        array = self.random.choice(
            [name for name in (self.written if is_write else self.read) if name in MATRICES] or ["g"]
        )
        rows = self.pick("1:n", "1:n", "1:n", "0:n - 1", "2:n + 1", "n:1:-1", "1:2*n:2")
        return f"{array}({rows}, {self.pick('1:m', '1:m', '1:m', '2:m + 1')})"

    def array_value(self, depth: int) -> str:
        if depth > 0:
            return self.combined(self.array_value(depth - 1), self.array_value(depth - 1))
        return self.pick(*[self.section(False)] * 6, f"cshift({self.section(False)}, 2, {self.pick('1', '2')})",
                         "spread(v(1:n), 2, m)", "transpose(g(1:m, 1:n))")  # fmt: skip

    def array_statement(self) -> str:
        assignment = f"{self.section(True)} = {self.array_value(self.random.randint(0, 2))}"
        mask = f"real({self.section(False)}, 8) > real(alpha, 8)"
        i, j = (self.declared(stem, self.integers) for stem in "ij")
        inside = Scope([j, i])
        matrix = self.pick(*MATRICES)
        return self.pick(
            *[assignment] * 5, f"where ({mask}) {assignment}",
            f"where ({mask})\n{assignment}\nelsewhere\n{self.section(True)} = alpha\nend where",
            f"forall ({i} = 1:n, {j} = 1:m, {self.condition(inside)}) {matrix}({i}, {j}) = {self.value(inside, 1)}",
            f"do concurrent ({i} = 1:n, {j} = 1:m)\n{matrix}({i}, {j}) = {matrix}({i}, {j}) + v({i})\nend do",
            f"hits = hits + count({mask})", f"total2 = total2 + sum({self.array_value(1)})",
            f"v(1:n) = sum({self.section(False)}, 2)", "heap = blend(heap, field%u)",
            f"best = maxval(real({self.section(False)}, 8))",
        )  # fmt: skip

    def procedure(self, name: str) -> str:
        arrays = [*MATRICES, "g", "p", "v", "cells"]
        self.written = self.random.sample(arrays, self.random.randint(1, 2))
        self.read = self.random.sample(arrays, 2) + (self.written if self.chance(0.3) else [])
        self.wildness = self.random.choice([0, 0, 0.05, 0.3])
        self.integers, self.numbers = ["step"], ["unused"]
        roll = self.random.random()
        if roll < 0.15:
            nest = self.product()
        elif roll < 0.45:
            nest = "\n".join(self.array_statement() for _ in range(self.random.randint(1, 3)))
            nest = f"do step = 1, 3\n{nest}\nend do" if self.chance(0.25) else nest
        else:
            nest = self.loop(Scope(), self.random.randint(1, 3))
        first = nest.split(" = ")[0].split()[-1]
        results = (
            f"call mix(dble({first}))"
            if first.startswith("i") and nest.startswith("do") and "concurrent" not in nest and roll > 0.45
            else ""
        )
        return NEST.format(
            name=name, element=self.element, nest=nest, results=results if self.chance(0.5) else "",
            integers=", ".join(self.integers), numbers=", ".join(self.numbers),
        )  # fmt: skip

    def program(self) -> str:
        size = self.random.choice([11, 37, 70, 130, 210])
        names = [f"nest{k}" for k in range(self.random.randint(1, 2))]
        is_complex = self.element.startswith("complex")
        number = "(mod(i*(37 + key) + key*key, 4001) - 2000)"
        prelude = PRELUDE.format(
            element=self.element, size=size, half="3" if self.is_integer else "0.5",
            sample=number if self.is_integer else f"{number}/9000.0" + ("*(1.0, 0.37)" if is_complex else ""),
            imaginary="call mix(aimag(x(i)))" if is_complex else "",
        )  # fmt: skip
        section = self.pick("s", "s(2:l + 6, 2:)", "s(2:l + 6, 2:)", "s(::2, :)")
        call = "call {}(sizes(1) + 0, sizes(2) + 0, l, p, {}, field, {})"
        main = MAIN.format(
            element=self.element, n=size - self.random.randint(0, 3), m=self.random.choice([size, size - 1, size // 2 + 1, 0]),
            association=self.pick("allocate (alias(-3:l,-3:l), source=" + self.constant() + ")", "alias => h"),
            order=self.pick("modulo(i*7, top)", "modulo(i, top)/2"), rounds=1 if size > 150 else 3,
            calls="\n".join(call.format(name, section, self.constant()) for name in names),
        )  # fmt: skip
        return prelude + "".join(self.procedure(name) for name in names) + main


def laid_out(line: str, is_fixed: bool) -> str:
    label, _, rest = line.partition(" ") if line[:1].isdigit() else ("", "", line)
    pieces = [rest[start : start + 66] for start in range(0, len(rest), 66)]
    return f"{label:<6}" + ("\n     &" if is_fixed else "&\n&").join(pieces)


def program(seed: int) -> str:
    lines = [line for line in Writer(seed).program().splitlines() if line]
    return "".join(laid_out(line, seed % 2 == 1) + "\n" for line in lines)


if __name__ == "__main__":
    print(program(int(sys.argv[1])), end="")
