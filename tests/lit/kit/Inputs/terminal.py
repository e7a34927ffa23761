"""Types at a command through a terminal, and prints what comes back."""

import os
import pty
import sys

child, terminal = pty.fork()
if child == 0:
    os.execvp(sys.argv[1], sys.argv[1:])
for keys in (b"oops\n", b"he\ttil\t\n", b"\x10\n", b"quit\n"):
    seen = b""
    while not seen.endswith(b"\nweft> ") and seen != b"weft> ":
        seen += os.read(terminal, 1)
    print(seen.decode())
    os.write(terminal, keys)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
