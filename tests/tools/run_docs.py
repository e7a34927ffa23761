#!/usr/bin/env python3
"""Run the examples in pages of the manual against an installed Weft.

    run_docs.py BUILD docs/tutorial.md ...

Each page runs in an empty folder. A block that opens with "```LANGUAGE NAME" is saved as NAME. In a
"```console" block, each line after "$ " is run, and must print exactly the lines that follow it,
where "..." stands for any text. It must succeed unless they hold an error.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def run_session(text: str, folder: Path, environment: dict[str, str]) -> int:
    """Returns the number of commands."""
    steps = re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]
    for step in steps:
        command, _, expected = step.partition("\n")
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], cwd=folder, env=environment, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False,
        )  # fmt: skip
        pattern = ".*".join(re.escape(part) for part in re.split(r"\.\.\.", expected.replace("...\n", "...")))
        if (done.returncode == 0) == ("error:" in expected) or not re.fullmatch(pattern, done.stdout, re.DOTALL):
            sys.exit(f"$ {command}\nended with {done.returncode} and printed:\n{done.stdout}\ninstead of:\n{expected}")
    return len(steps)


def run_page(page: Path, prefix: Path) -> int:
    commands = 0
    environment = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}", "WEFT": str(prefix)}
    with tempfile.TemporaryDirectory() as folder:
        blocks = re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
        for language, name, text in blocks:
            if name:
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_text(text)
            elif language == "console":
                commands += run_session(text, Path(folder), environment)
    return commands


def main() -> None:
    with tempfile.TemporaryDirectory() as prefix:
        subprocess.run(["cmake", "--install", sys.argv[1], "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
        for page in sys.argv[2:]:
            commands = run_page(Path(page), Path(prefix))
            print(f"{page}: {commands} commands")
            if commands == 0:
                sys.exit("it has no example")


if __name__ == "__main__":
    main()
