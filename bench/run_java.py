#!/usr/bin/env python3
"""Times Java programs under warmed-up HotSpot, before and after `weft java`.

Each main method runs several times in one virtual machine, and the fastest round counts. By
default the programs are those in bench/java.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
WEFT = Path(os.environ.get("WEFT_BIN", HERE.parent / "build/bin")) / "weft"


def measure(jar: Path, rounds: int, program: str) -> tuple[str, list[float]]:
    command = ["java", "-cp", str(jar), "WarmRun", str(rounds), *program.split()]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return done.stdout, [float(word) for word in done.stderr.splitlines()[-1].split()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="a main class with its arguments, as one word")
    parser.add_argument("--sources", type=Path, default=HERE / "java")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--ignore", help="leave out of the comparison the lines that start so")
    options = parser.parse_args()
    sources = sorted(options.sources.rglob("*.java"))

    def compared(output: str) -> list[str]:
        return [line for line in output.splitlines() if not line.startswith(options.ignore or ())]

    with tempfile.TemporaryDirectory() as name:
        classes, plain, native = (Path(name) / part for part in ("classes", "in.jar", "out.jar"))
        subprocess.run(["javac", "-d", classes, HERE / "WarmRun.java", *sources], check=True)
        subprocess.run(["jar", "cf", plain, "-C", classes, "."], check=True)
        subprocess.run([WEFT, "java", plain, "-o", native, "--", "--weft-strict"], check=True)
        print(f"{'program':28}{'HotSpot':>10}{'Weft':>10}{'speed-up':>10}{'first round':>13}")
        for program in options.programs or [source.stem for source in sources]:
            expected, before = measure(plain, options.rounds, program)
            found, after = measure(native, options.rounds, program)
            if compared(found) != compared(expected):
                print(f"{program}: the outputs differ", file=sys.stderr)
                return 1
            print(
                f"{program:28}{min(before):9.3f}s{min(after):9.3f}s"
                f"{min(before) / min(after):9.2f}x{before[0] / after[0]:12.2f}x",
                flush=True,
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
