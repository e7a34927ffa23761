#!/usr/bin/env python3
"""Check that code from Weft's own back end calls, and is called by, code from gcc.

    signatures.py 0:20 --target mipsel-linux-gnu

Each seed makes functions with random parameters and results, which check what they are given, and
callers that check what comes back. Each compiler builds each side in turn.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from compare import WEFT, emulator, seeds

PROMOTED = ["int", "unsigned", "long", "long long", "unsigned long long", "double", "long double"]
SCALARS = [*PROMOTED, "signed char", "unsigned char", "short", "unsigned short", "float", "float", "double"]
SCALARS += ["float _Complex", "double _Complex"]
FUNCTIONS = 10


@dataclass
class Type:
    name: str
    leaves: list[tuple[str, str]]  # the path to each scalar in it, and the type that its values have


def scalar(name: str) -> Type:
    return Type(name, [("", name)])


def record(rng: random.Random, known: list[Type], header: list[str]) -> Type:
    kind = rng.choice(["struct"] * 5 + ["union"])
    made = Type(f"{kind} record{len(known)}", [])
    fields = ""
    for number in range(rng.choice([1, 1, 2, 2, 3, 5])):
        part = rng.choice(known) if known and rng.random() < 0.15 else scalar(rng.choice(SCALARS))
        paths, declaration = [f".f{number}"], f"{part.name} f{number}"
        if rng.random() < 0.15:
            paths, declaration = [f".f{number}[{at}]" for at in range(3)], declaration + "[3]"
        elif rng.random() < 0.1:
            part, declaration = scalar("signed char"), f"int f{number} : {rng.randint(8, 20)}"
        fields += f" {declaration};"
        if kind == "struct" or number == 0:
            made.leaves += [(path + rest, name) for path in paths for rest, name in part.leaves]
    header.append(f"{made.name} {{{fields} }};")
    return made


def setting_and_check(rng: random.Random, variable: str, of: Type) -> tuple[str, str]:
    values = [
        (variable + path, f"({name})({rng.randint(-(2**40), 2**40)}LL{' + 0.5i' * ('Complex' in name)})")
        for path, name in of.leaves
    ]
    return (
        f"  {of.name} {variable};\n" + "".join(f"  {place} = {value};\n" for place, value in values),
        "".join(f"  if ({place} != {value}) fail(__func__);\n" for place, value in values),
    )


def sides(seed: int) -> tuple[str, str]:
    rng = random.Random(seed)
    header = ["#include <stdarg.h>", "void fail(const char *);"]
    records: list[Type] = []
    for _ in range(12):
        records.append(record(rng, records, header))

    def any_type(scalars: list[str]) -> Type:
        return rng.choice(records) if rng.random() < 0.3 else scalar(rng.choice(scalars))

    callees, callers = "", ""
    for number in range(FUNCTIONS):
        result = any_type(SCALARS)
        fixed = [any_type(SCALARS) for _ in range(rng.choice([1, 2, 3, 5, 9, 14]))]
        further = [any_type(PROMOTED) for _ in range(rng.choice([0, 0, 3, 12]))]
        fixed += [scalar(rng.choice(PROMOTED))] * bool(further)
        parameters = ", ".join([f"{each.name} p{at}" for at, each in enumerate(fixed)] + ["..."] * bool(further))
        header.append(f"{result.name} callee{number}({parameters});")
        pairs = [setting_and_check(rng, f"p{at}", each) for at, each in enumerate(fixed + further)]
        setting, check = setting_and_check(rng, "result", result)
        callees += header[-1][:-1] + " {\n"
        if further:
            callees += f"  va_list rest;\n  va_start(rest, p{len(fixed) - 1});\n"
            for at, each in enumerate(further, len(fixed)):
                callees += f"  {each.name} p{at} = va_arg(rest, {each.name});\n"
            callees += "  va_end(rest);\n"
        callees += "".join(pair[1] for pair in pairs) + setting + "  return result;\n}\n"
        callers += f"void caller{number}(void) {{\n" + "".join(pair[0] for pair in pairs)
        callers += f"  {result.name} result = callee{number}({', '.join(f'p{at}' for at in range(len(pairs)))});\n"
        callers += check + "}\n"
    callers += "#include <stdio.h>\n#include <stdlib.h>\nvoid fail(const char *where) { puts(where), exit(1); }\n"
    callers += "int main(void) {" + "".join(f" caller{number}();" for number in range(FUNCTIONS)) + " }\n"
    return "\n".join([*header, callees]), "\n".join([*header, callers])


def first_failure(commands: list[list[str]], folder: str) -> str:
    for command in commands:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
        if done.returncode != 0:
            return f"{command[0]}: {(done.stdout + done.stderr)[:300]}"
    return ""


def verdict(seed: int, target: str) -> str:
    gcc = [f"{target}-gcc", "-w", "-Wno-psabi"]
    weft = [str(WEFT / "weftcc"), "--weft-strict", "--weft-backend=native", f"--target={target}", "-w"]
    run = [*emulator(None if target.startswith("x86") else target), "./a.out"]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(("callees", "callers"), sides(seed), strict=True):
            (Path(folder) / f"{name}.c").write_text(text)
        # For Alpha, gcc does not always agree with itself.
        if first_failure([[*gcc, "callees.c", "callers.c"], run], folder):
            return "skipped"
        for own, other in (("callees", "callers"), ("callers", "callees")):
            build = [*weft, "-O2" if seed % 2 else "-O0", "-c", f"{own}.c"]
            if failure := first_failure([build, [*gcc, f"{own}.o", f"{other}.c"], run], folder):
                return f"seed {seed}, Weft's {own}: {failure}"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seeds", type=seeds, metavar="FIRST:END")
    parser.add_argument("--target", default="x86_64-linux-gnu")
    args = parser.parse_args()
    verdicts = Counter(verdict(seed, args.target) for seed in args.seeds)
    for text, count in verdicts.items():
        print(f"{count * FUNCTIONS} signatures: {text}")
    return 0 if set(verdicts) - {"skipped"} == {"passed"} else 1


if __name__ == "__main__":
    sys.exit(main())
