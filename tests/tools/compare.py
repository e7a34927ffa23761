#!/usr/bin/env python3
"""Check that programs print the same and end the same way built by Weft as by gcc, g++ or gfortran.

    compare.py tests/hazards/*.c
    compare.py --random 0:200 --least-transformed 0.5
    compare.py --fortran 0:200
    compare.py --csmith 0:50 --weft-flags=--weft-backend=c

A given program runs on 1, 2 and 7 threads, and once more built with --weft-schedule=reverse.
A generated one gets one of the two, by its seed. One
that gcc cannot build, or whose gcc build crashes or hangs, is skipped. A file named *-omp.c gets
-fopenmp. WEFT_BIN names the folder that holds Weft's programs (default: build/bin).
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import random_fortran
import random_nests

WEFT = Path(os.environ.get("WEFT_BIN", "build/bin")).resolve()
Outcome = tuple[int, bytes] | None
Schedule = tuple[list[str], list[str]]  # flags, and the numbers of threads to run on
REVERSED: Schedule = (["--weft-schedule=reverse"], ["1"])
THREADED: Schedule = ([], ["1", "2", "7"])
COMPILERS = {".c": ("gcc", "weftcc"), ".cpp": ("g++", "weftc++")}

ACTIONS = [
    "on threads", "in register blocks", "most tiles in register blocks", "vector lanes", "transposed copies",
    "along its diagonals", "cut into strips", "unrolled and jammed", "fused", "in a register", "tiled",
    "pipeline of bands", "specialized", "borders peeled", "distributed", "interchanged", "split around",
    "reduces '", "reduces into", "last value", "its own '",
]  # fmt: skip


@dataclass
class Case:
    name: str
    source: Callable[[Path], Path]
    flags: list[str]
    schedules: tuple[Schedule, ...] = (REVERSED, THREADED)


@dataclass
class Result:
    verdict: str
    loops: int = 0
    modelled: int = 0
    is_transformed: bool = False
    actions: frozenset[str] = frozenset()


def execute(command: list[str], folder: Path, seconds: float, threads: str = "1") -> Outcome:
    """Returns None if the command does not end in time."""
    environment = {**os.environ, "OMP_NUM_THREADS": threads}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
            capture_output=True, timeout=seconds, check=False,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return None
    return done.returncode, done.stdout + (done.stderr if Path(command[0]).parent == WEFT else b"")


def random_source(seed: int, folder: Path) -> Path:
    (folder / "program.c").write_text(random_nests.program(seed))
    return folder / "program.c"


def fortran_source(seed: int, folder: Path) -> Path:
    source = folder / ("program.f" if seed % 2 else "program.f90")
    source.write_text(random_fortran.program(seed))
    return source


def csmith_source(seed: int, folder: Path) -> Path:
    execute(["csmith", "--seed", str(seed), "-o", "program.c"], folder, 60)
    return folder / "program.c"


def given_source(path: Path, _folder: Path) -> Path:
    return path.resolve()


def actions_in(remarks: str) -> frozenset[str]:
    verdicts = "\n".join(line for line in remarks.splitlines() if ": remark: " in line)
    return frozenset(action for action in ACTIONS if action in verdicts)


def emulator(target: str | None) -> list[str]:
    return [f"qemu-{target.split('-')[0]}", "-L", f"/usr/{target}"] if target else []


def reference(host: str, flags: str, rest: list[str], folder: Path, args: argparse.Namespace) -> Outcome:
    compiler = f"{args.target}-{host}" if args.target else host
    built = execute([compiler, *shlex.split(flags), *rest, "-o", "gcc"], folder, 120)
    return execute([*emulator(args.target), "./gcc"], folder, args.timeout) if built and built[0] == 0 else None


def judge(case: Case, args: argparse.Namespace) -> Result:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = case.source(folder)
        host, drop_in = COMPILERS.get(source.suffix, ("gfortran", "weftfc"))
        dialect = ["-std=legacy"] * (source.suffix == ".f") + ["-std=c++20"] * (source.suffix == ".cpp")
        # gfortran and g++ 12 fuse complex products whatever -ffp-contract says.
        dialect += ["-mno-fma", "-mno-avx512f"] * (
            (bool(args.fortran) or source.suffix == ".cpp") and not args.target and "complex" in source.read_text()
        )
        rest = [*case.flags, *dialect, "-w", "-ffp-contract=off", str(source), "-lm", "-pthread"]
        expected = reference(host, args.gcc_flags or args.flags, rest, folder, args)
        if expected is None or expected[0] < 0:
            return Result("skipped")
        weft = [
            str(WEFT / drop_in),
            "--weft-strict",
            "--weft-explain",
            "--weft-stats=stats",
            *shlex.split(args.weft_flags),
            *[f"--target={args.target}"] * bool(args.target),
        ]
        result = Result("passed")
        for schedule, counts in case.schedules:
            built = execute([*weft, *schedule, *shlex.split(args.flags), *rest, "-o", "a"], folder, 120)
            if built is None or built[0] != 0:
                return Result(
                    f"does not build {schedule}: {built[1].decode(errors='replace')[:400] if built else 'timeout'}"
                )
            stats = json.loads((folder / "stats").read_text().splitlines()[-1])
            result.loops, result.modelled = stats["loops"], stats["modelled"]
            remarks = built[1].decode(errors="replace")
            own = remarks_on_nests(remarks, source) if case.name.startswith(("random ", "fortran ")) else remarks
            result.actions |= actions_in(own)
            result.is_transformed = ": parallel: " in own
            for threads in counts if stats["changes"] else ["1"]:
                got = execute([*emulator(args.target), "./a"], folder, 5 * args.timeout, threads)
                # Where gcc disagrees with itself, the build with Weft's flags is the one to match.
                if got != expected and not (args.gcc_flags and got == reference(host, args.flags, rest, folder, args)):
                    return Result(f"differs with {threads} threads {schedule}")
            if not stats["changes"]:
                break
        return result


def remarks_on_nests(remarks: str, source: Path) -> str:
    """Leaves out the loops that every generated program has."""
    lines = source.read_text().splitlines()
    first = next(number for number, line in enumerate(lines) if " nest0(" in line)
    last = next(number for number, line in enumerate(lines) if line.strip().startswith(("int main", "program")))
    located = [line for line in remarks.splitlines() if line.startswith(str(source))]
    return "\n".join(line for line in located if first < int(line.split(":")[1]) <= last)


def seeds(text: str) -> range:
    first, end = text.split(":")
    return range(int(first), int(end))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="*", type=Path)
    parser.add_argument("--random", type=seeds, metavar="FIRST:END", help="seeds of random loop nests")
    parser.add_argument("--fortran", type=seeds, metavar="FIRST:END", help="the same in Fortran")
    parser.add_argument("--csmith", type=seeds, metavar="FIRST:END", help="seeds of Csmith programs")
    parser.add_argument("--flags", help="for both compilers; -O3 -march=native by default")
    parser.add_argument("--gcc-flags", help="for gcc, in place of --flags")
    parser.add_argument("--weft-flags", default="")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--least-transformed", type=float, default=0, help="share of programs")
    parser.add_argument("--least-modelled", type=float, default=0, help="share of loops")
    parser.add_argument("--target", help="a cross compiler's triple; programs then run under qemu")
    args = parser.parse_args()
    args.flags = args.flags or ("-O3" if args.target else "-O3 -march=native")

    cases = [Case(p.name, partial(given_source, p), ["-fopenmp"] * p.stem.endswith("-omp")) for p in args.programs]
    for name, writer, chosen in (("random", random_source, args.random), ("fortran", fortran_source, args.fortran)):
        for seed in chosen or []:
            schedule = THREADED if seed % 3 == 0 else REVERSED
            cases.append(Case(f"{name} {seed}", partial(writer, seed), [], (schedule,)))
    for seed in args.csmith or []:
        cases.append(Case(f"csmith {seed}", partial(csmith_source, seed), ["-I/usr/include/csmith"], (REVERSED,)))
    results = []
    with ThreadPoolExecutor(int(os.environ.get("JOBS", len(os.sched_getaffinity(0))))) as pool:
        for case, result in zip(cases, pool.map(lambda case: judge(case, args), cases), strict=True):
            results.append(result)
            if result.verdict not in ("passed", "skipped"):
                print(f"{case.name}: {result.verdict}", flush=True)

    verdicts = Counter(result.verdict for result in results)
    passed, skipped = verdicts["passed"], verdicts["skipped"]
    transformed = sum(result.is_transformed for result in results)
    loops, modelled = sum(r.loops for r in results), sum(r.modelled for r in results)
    for action, count in Counter(action for result in results for action in result.actions).most_common():
        print(f"{count:6} {action}")
    print(f"{transformed} programs transformed; {modelled} of {loops} loops modelled")
    print(f"{passed} passed, {len(results) - passed - skipped} failed, {skipped} skipped")
    is_enough = transformed >= args.least_transformed * passed and modelled >= args.least_modelled * loops
    return 0 if passed > 0 and passed + skipped == len(results) and is_enough else 1


if __name__ == "__main__":
    sys.exit(main())
