#!/usr/bin/env python3
"""Check that `weft translate -p …` keeps what programs do, and adds no kind of warning.

    transform.py tests/hazards/*.c --each
    transform.py --scopes 0:100 --each --least-changed 5
    transform.py --scopes 0:100 --sequences 3

With --each, every pass runs alone; with --sequences, that many random lists of passes run on each
program. The results are built by gcc or gfortran and run; C is also compiled by Clang.
"""

import argparse
import os
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from subprocess import run

import random_scopes
from compare import WEFT, Case, execute, fortran_source, given_source, random_source, seeds

PASSES = [
    "distribute", "allen-kennedy", "eliminate-dead-code", "forward-substitute", "scalarize", "isolate-statement",
    "flatten", "unroll", "hoist-invariants", "strip-mine", "coarse-grain-parallelize", "interchange", "reverse",
    "skew", "tile", "fuse", "inline",
]  # fmt: skip


def scopes_source(seed: int, folder: Path) -> Path:
    (folder / "program.c").write_text(random_scopes.program(seed))
    return folder / "program.c"


def build(source: Path, flags: list[str], folder: Path) -> set[str] | str:
    """Makes `a.out`. Returns the kinds of warning, or the message of a failure."""
    is_c = source.suffix == ".c"
    common = [*flags, "-Wall", "-Wextra", "-ffp-contract=off", str(source)]
    commands = [["gcc" if is_c else "gfortran", *common, "-lm", "-pthread"]]
    commands += [
        ["clang-22", "-fsyntax-only", "-Wno-error=implicit-function-declaration", "-std=gnu17", *common]
    ] * is_c
    kinds: set[str] = set()
    for command in commands:
        done = run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode != 0 and command is commands[0]:
            return done.stderr[:600]
        kinds |= {f"{command[0]} {kind}" for kind in re.findall(r"\[(-W[\w=-]+)\]", done.stderr)}
        kinds |= {"Clang rejects it"} if done.returncode != 0 else set()
    return kinds


def check(case: Case, args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """Returns the lists of passes that changed the program, and the failures."""
    chooser = random.Random(case.name)
    lists = [name for name in args.passes if args.each]
    lists += [",".join(chooser.choices(args.passes, k=chooser.randrange(2, 7))) for _ in range(args.sequences)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = case.source(folder)
        flags = [*case.flags, f"-I{source.parent}", *["-std=legacy"] * (source.suffix == ".f")]
        warnings = build(source, flags, folder)
        expected = None if isinstance(warnings, str) else execute(["./a.out"], folder, args.timeout)
        stored = execute([str(WEFT / "weft"), "opt", str(source), "-o", "in.wir", "--", *flags], folder, 120)
        if isinstance(warnings, str) or expected is None or expected[0] < 0 or not stored or stored[0] != 0:
            return ["skipped"], []
        # OpenMP would wake the program's own directives, and move Fortran's arrays to the stack.
        has_own = re.search(rb"(?i)pragma omp|\$omp|_OPENMP", source.read_bytes())
        threads = [] if has_own else ["-fopenmp", *["-fmax-stack-var-size=65536"] * (source.suffix != ".c")]
        changed, failures = [], []
        for passes in lists:
            output = folder / f"out{source.suffix}"
            done = execute([str(WEFT / "weft"), "translate", "in.wir", "-p", passes, "-o", str(output)], folder, 120)
            # Fortran cannot say every fast version, and Weft then notes that it left the loop alone.
            if done is None or done[0] != 0 or (done[1] and source.suffix == ".c"):
                failures.append(f"{passes}: {done[1].decode(errors='replace')[:300] if done else 'timeout'}")
                continue
            if output.read_bytes() == source.read_bytes():
                continue
            changed.append(passes)
            result = build(output, flags + threads, folder)
            if isinstance(result, str):
                failures.append(f"{passes}: does not build: {result}")
            elif execute(["./a.out"], folder, 5 * args.timeout, "3") != expected:
                failures.append(f"{passes}: behaves differently")
            elif added := {kind for kind in result - warnings if not (has_own and "pragmas" in kind)}:
                failures.append(f"{passes}: adds {sorted(added)}")
        return changed, failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="*", type=Path)
    parser.add_argument("--scopes", type=seeds, metavar="FIRST:END", help="seeds of programs rich in scopes")
    parser.add_argument("--random", type=seeds, metavar="FIRST:END", help="seeds of random loop nests")
    parser.add_argument("--fortran", type=seeds, metavar="FIRST:END", help="the same in Fortran")
    parser.add_argument("--passes", type=lambda text: text.split(","), default=PASSES)
    parser.add_argument("--each", action="store_true")
    parser.add_argument("--sequences", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--least-changed", type=int, default=0, help="programs that each pass must change")
    args = parser.parse_args()

    cases = [Case(p.name, partial(given_source, p), ["-fopenmp"] * p.stem.endswith("-omp")) for p in args.programs]
    for name, writer in (("scopes", scopes_source), ("random", random_source), ("fortran", fortran_source)):
        cases += [Case(f"{name} {seed}", partial(writer, seed), []) for seed in getattr(args, name) or []]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(int(os.environ.get("JOBS", len(os.sched_getaffinity(0))))) as pool:
        for case, (changed, failures) in zip(cases, pool.map(lambda case: check(case, args), cases), strict=True):
            counts.update("sequences" if "," in passes else passes for passes in changed)
            counts["failed"] += len(failures)
            for failure in failures:
                print(f"{case.name}: {failure}", flush=True)
    print(f"{len(cases)} programs;", ", ".join(f"{name} {count}" for name, count in counts.most_common()))
    is_enough = not args.each or all(counts[name] >= args.least_changed for name in args.passes)
    return 0 if counts["failed"] == 0 and counts["skipped"] < len(cases) and is_enough else 1


if __name__ == "__main__":
    sys.exit(main())
