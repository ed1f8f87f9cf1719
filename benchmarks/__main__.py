"""python -m benchmarks [AREA ...] prints a Markdown table for each area; with no area, for all."""

import subprocess
import sys
from importlib import import_module

from benchmarks.measure import Row

AREAS = (
    "starting",
    "deriving",
    "bodies",
    "solving",
    "evaluation",
    "asking",
    "stepping",
    "validating",
    "worksheets",
    "pictures",
)


def duration(seconds: float) -> str:
    scale, unit = next(((s, u) for s, u in ((1, "s"), (1e-3, "ms")) if seconds >= s), (1e-6, "µs"))
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}"


def cells(row: Row) -> list[str]:
    compared = ["", ""]
    if row.peer_seconds is not None:
        compared = [duration(row.peer_seconds), f"{float(f'{row.peer_seconds / row.seconds:.3g}'):g}"]
    return [row.feature, row.size, duration(row.seconds), row.peer, *compared, row.note]


def report(area: str) -> None:
    print(
        f"\n## {area.capitalize()}\n\n| Feature | Size | mechsym | Peer | Peer's time | Peer ÷ mechsym | Note |"
    )
    print("|---" * 7 + "|")
    for row in import_module(f"benchmarks.{area}").rows():
        print(f"| {' | '.join(cells(row))} |", flush=True)


if __name__ == "__main__":
    chosen = sys.argv[1:] or AREAS
    if set(chosen) - set(AREAS):
        sys.exit(f"The areas are: {', '.join(AREAS)}.")
    if len(chosen) == 1:
        report(chosen[0])
    else:
        # A process each, so that one area's caches do not warm the next.
        for area in chosen:
            subprocess.run([sys.executable, "-m", "benchmarks", area], check=True)
