#!/usr/bin/env python3
"""Draw the PolyBench table of docs/performance.md: chart.py < docs/performance.md > docs/performance.svg"""

import math
import re
import sys

LEFT, ROW, DOUBLING = 110, 15, 70


def x_of(speed_up: float) -> float:
    return LEFT + DOUBLING * (1 + math.log2(speed_up))


def main() -> None:
    section = sys.stdin.read().split("\n## PolyBench")[1].split("\n## ")[0]
    rows = re.findall(
        r"^\| ([\w-]+) \| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \| [\d.]+ \| [\d.]+ \|$", section, re.MULTILINE
    )
    kernels = sorted(
        ((float(gcc) / float(weft), float(gcc) / float(best), name) for name, gcc, best, weft in rows), reverse=True
    )
    bottom = 40 + ROW * len(kernels)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 24}" font-family="sans-serif" font-size="11">'
    )
    print('<rect width="100%" height="100%" fill="white"/>')
    print(
        f'<text x="{LEFT}" y="16">Speed over gcc: <tspan fill="#0969da">● Weft</tspan> <tspan fill="#bc4c00">● best peer</tspan></text>'
    )
    for tick in (1, 2, 4, 8, 16, 32, 64, 128):
        print(
            f'<path d="M{x_of(tick):.0f} 26V{bottom}" stroke="#ddd"/><text x="{x_of(tick):.0f}" y="{bottom + 14}" text-anchor="middle">{tick}x</text>'
        )
    for number, (weft, best, name) in enumerate(kernels):
        y = 40 + ROW * number
        print(
            f'<text x="{LEFT}" y="{y + 4}" text-anchor="end">{name}</text><path d="M{x_of(best):.0f} {y}H{x_of(weft):.0f}" stroke="#999"/>'
        )
        for speed_up, colour in ((best, "#bc4c00"), (weft, "#0969da")):
            print(f'<circle cx="{x_of(speed_up):.0f}" cy="{y}" r="4" fill="{colour}"/>')
    print("</svg>")


if __name__ == "__main__":
    main()
