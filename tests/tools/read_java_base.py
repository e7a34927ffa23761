#!/usr/bin/env python3
"""Checks that the classes of the JDK's java.base read into verified IR, with a body for each method
that has code, and that the loops which the bytecode has come out as loops."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

WEFT = Path(os.environ.get("WEFT_BIN", Path(__file__).resolve().parents[2] / "build/bin")) / "weft"
BATCH = 400
NATIVE_OR_ABSTRACT = 0x100 | 0x400
LABEL_OR_JUMP = re.compile(r"%(\d+) = Label\(|Goto\(label: %(\d+)")
# The handler that releases a lock covers itself.
TO_HANDLER = re.compile(r"handler: Block\(statements: \[\s*Goto")


def count(text: str) -> Counter[str]:
    found = Counter(re.findall(r"\b(JavaClass|JavaMethod|Loop|JavaTry|Opaque\w+)\(", text))
    for method in text.split("JavaMethod(")[1:]:
        flags = re.search(r"descriptor: \"[^\"]*\",\s+flags: (\d+)\)", method)
        has_code = not (flags and int(flags[1]) & NATIVE_OR_ABSTRACT)
        found["with code"] += has_code
        found["without a body"] += has_code and "body: Block(" not in method
        labels = set()
        for label, target in LABEL_OR_JUMP.findall(TO_HANDLER.sub("", method)):
            labels.add(label)
            found["backward jumps"] += bool(target) and target in labels
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take only every so many classes")
    options = parser.parse_args()
    jdk = Path(shutil.which("javac") or "javac").resolve().parents[1]
    total: Counter[str] = Counter()
    with zipfile.ZipFile(jdk / "jmods/java.base.jmod") as module, tempfile.TemporaryDirectory() as folder:
        names = [name for name in module.namelist() if name.endswith(".class")][:: options.every]
        jar = Path(folder) / "part.jar"
        for first in range(0, len(names), BATCH):
            with zipfile.ZipFile(jar, "w") as part:
                for name in names[first : first + BATCH]:
                    part.writestr(name.removeprefix("classes/"), module.read(name))
            command = [str(WEFT), "opt", str(jar), "-p", "verify"]
            total += count(subprocess.check_output(command, encoding="latin-1"))
    print(dict(total))
    is_whole = total["JavaClass"] == len(names) and total["without a body"] == 0
    is_clear = total["OpaqueStmt"] + total["OpaqueExpr"] == 0
    return 0 if is_whole and is_clear and total["backward jumps"] * 50 < total["Loop"] else 1


if __name__ == "__main__":
    sys.exit(main())
