#!/usr/bin/env python3
"""Checks that the programs in tests/java print the same before and after `weft java`, and that each
marked loop meets the fate that its comment names."""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from difflib import unified_diff
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WEFT = Path(os.environ.get("WEFT_BIN", ROOT / "build/bin")) / "weft"
SOURCES = sorted((ROOT / "tests/java").glob("*.java"))
# What -Dweft.verbose says for each word. Of a loop marked "bytecode" it says nothing.
FATES = {
    "native": "ran as native code",
    "unsuited": "meets null",
    "refused": "may throw or overflow",
    "undone": "was undone",
    "cramped": "lacks memory or stack",
}


def run(jar: Path, *flags: str) -> tuple[str, str]:
    hazards = [source.stem for source in SOURCES if source.stem != "Hazards"]
    done = subprocess.run(
        ["java", "-Dweft.verbose=true", "-XX:-OmitStackTraceInFastThrow", *flags, "-jar", str(jar), *hazards],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        env=os.environ | {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"},
    )
    if done.returncode != 0:
        sys.exit(f"{jar.name} fails:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout, done.stderr


def unmet_fates(log: str, takes_all: bool) -> list[str]:
    """After a call that came to nothing, the next ones are only tried if all are taken."""
    faults = []
    for source in SOURCES:
        for number, line in enumerate(source.read_text().splitlines(), 1):
            mark = re.search(r"\bfor \(.* // ([a-z, ]+)$", line)
            said = f"weft: {source.name}:{number}: the loop "
            words = mark[1].split(", ") if mark else []
            for word in words if takes_all else words[:1]:
                if (said in log) if word == "bytecode" else (said + FATES[word] not in log):
                    faults.append(f"{source.name}:{number}: the loop is not '{word}'")
    return faults


def differences(expected: str, found: str) -> list[str]:
    return list(unified_diff(expected.splitlines(), found.splitlines(), lineterm="", n=6))


def check_compiled(plain: Path, expected: str, takes_all: bool) -> list[str]:
    jar = plain.with_name("reversed.jar" if takes_all else "native.jar")
    flags = ["--weft-strict", *(["--weft-schedule=reverse"] if takes_all else [])]
    subprocess.run([str(WEFT), "java", str(plain), "-o", str(jar), "--", *flags], check=True)
    output, log = run(jar)
    faults = differences(expected, output) + unmet_fates(log, takes_all)
    return [f"{jar.name}: {fault}" for fault in faults]


def check_fallback(jar: Path, expected: str) -> list[str]:
    broken = jar.with_name("broken.jar")
    with zipfile.ZipFile(jar) as old, zipfile.ZipFile(broken, "w") as new:
        for name in old.namelist():
            new.writestr(name, b"" if name.endswith(".so") else old.read(name))
    faults = []
    for output, log in (run(broken), run(jar, "-Xcheck:jni")):
        faults += differences(expected, re.sub(r".*VM warning.*\n|It's highly.*\n", "", output))
        if "the native library is not used" not in log or FATES["native"] in log:
            faults.append("a library that cannot work was not set aside")
    return faults


def main() -> int:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(2) as pool:
        classes, plain = Path(name) / "classes", Path(name) / "plain.jar"
        subprocess.run(["javac", "-g", "-d", classes, *SOURCES], check=True)
        subprocess.run(["jar", "cfe", plain, "Hazards", "-C", classes, "."], check=True)
        expected, _ = run(plain)
        checks = [pool.submit(check_compiled, plain, expected, each) for each in (False, True)]
        faults = [fault for check in checks for fault in check.result()]
        faults += check_fallback(plain.with_name("native.jar"), expected)
    print("\n".join(faults) or f"{len(SOURCES) - 1} hazards pass")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
