#!/usr/bin/env python3
"""Time programs built by Weft and by each installed peer, taking turns, and compare.

    bench/run.py bench/programs/*
    bench/run.py --only gcc,weft --self-timed --with='-Iutil util/timer.c' kernels/*.c

Unless --self-timed, all builds use -ffp-contract=off and must print what gcc's prints; a peer
that does not is left out for that program. A self-timed program prints its seconds last.
WEFT_BIN names the folder that holds Weft's programs (default: build/bin).
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
CLANG = "clang-22"
POLLY = f"{CLANG} -mllvm -polly -mllvm -polly-vectorizer=stripmine"
WEFT = shlex.quote(os.environ.get("WEFT_BIN", "build/bin"))
COMPILERS = {
    "gcc": "gcc",
    "gcc-par": f"gcc -ftree-parallelize-loops={CORES}",
    "graphite": f"gcc -floop-nest-optimize -floop-parallelize-all -ftree-parallelize-loops={CORES}",
    "clang": CLANG,
    "polly": POLLY,
    "polly-par": f"{POLLY} -mllvm -polly-parallel -lgomp",
    "weft": f"{WEFT}/weftcc",
}
FORTRAN_COMPILERS = {
    **{name: COMPILERS[name].replace("gcc", "gfortran") for name in ("gcc", "gcc-par", "graphite")},
    "clang": "flang-22 -L/usr/lib/llvm-22/lib",
    "weft": f"{WEFT}/weftfc",
}
CXX_COMPILERS = {
    name: command.replace("weftcc", "weftc++")
    .replace("gcc", "g++", name != "weft")
    .replace(CLANG, CLANG.replace("clang", "clang++"))
    + " -std=c++20"
    for name, command in COMPILERS.items()
}
BY_SUFFIX = {".c": COMPILERS, ".cpp": CXX_COMPILERS}


def build(compiler: str, source: Path, binary: Path, args: argparse.Namespace) -> bool:
    exact = [] if args.self_timed else ["-ffp-contract=off"]
    command = [*shlex.split(f"{compiler} {args.flags}"), *exact, str(source), *shlex.split(args.extra)]
    command += (
        [] if source.suffix in BY_SUFFIX else ["-J" if "flang" not in compiler else "-module-dir", str(binary.parent)]
    )
    if not shutil.which(command[0]):
        return False
    return subprocess.run([*command, "-lm", "-o", str(binary)], capture_output=True, check=False).returncode == 0


def run(binary: Path, args: argparse.Namespace) -> tuple[float, bytes] | None:
    """Returns the seconds and the output that must agree, or None if the run fails."""
    start = time.perf_counter()
    try:
        output = subprocess.run([binary], capture_output=True, timeout=args.timeout, check=True).stdout
    except subprocess.SubprocessError:
        return None
    return (float(output.split()[-1]), b"") if args.self_timed else (time.perf_counter() - start, output)


def medians(source: Path, names: list[str], args: argparse.Namespace) -> dict[str, float]:
    compilers = BY_SUFFIX.get(source.suffix, FORTRAN_COMPILERS)
    with tempfile.TemporaryDirectory() as folder:
        times: dict[str, list[float]] = {
            name: [] for name in names if name in compilers and build(compilers[name], source, Path(folder, name), args)
        }
        expected = None
        for _ in range(args.runs):
            for name in list(times):
                result = run(Path(folder, name), args)
                if result is not None and expected in (None, result[1]):
                    times[name].append(result[0])
                    expected = result[1]
                else:
                    del times[name]
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--only", default=",".join(COMPILERS), help="compilers, separated by commas")
    parser.add_argument("--flags", default="-O3 -march=native")
    parser.add_argument("--with", dest="extra", default="", help="further arguments for every build")
    parser.add_argument("--self-timed", action="store_true")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=120)
    args = parser.parse_args()

    names = args.only.split(",")
    print(f"{'seconds':<26}" + "".join(f"{name:>11}" for name in [*names, "best/weft"]))
    leads = []
    for source in args.programs:
        row = medians(source, names, args)
        if "weft" not in row or len(row) < 2:
            sys.exit(f"{source}: Weft and a peer must both give a correct run")
        leads.append(min(seconds for name, seconds in row.items() if name != "weft") / row["weft"])
        cells = [f"{row[name]:.4f}" if name in row else "-" for name in names] + [f"{leads[-1]:.2f}"]
        print(f"{source.stem[:25]:<26}" + "".join(f"{cell:>11}" for cell in cells), flush=True)
    print(f"weft: {statistics.geometric_mean(leads):.2f}x the best peer (worst {min(leads):.2f}x, {CORES} cores)")
    return 0


if __name__ == "__main__":
    sys.exit(main())
