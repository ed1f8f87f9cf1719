"""Worksheets. Each time is from a fresh process, so that no derivation or compiled code is left over."""

import subprocess
import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.measure import Row, process_time

_UNTYPESET = """
import sys, time
import mechsym.front.worksheets as worksheets
start = time.process_time()
made = worksheets.worksheet(*sys.argv[2:], variants=int(sys.argv[1]))
made.sheet.student(), made.sheet.key(), made.answers
print(time.process_time() - start)
"""


def _untypeset(variants: int, *problems: str) -> float:
    """From the problem file to the trees of the sheet and key, and the table of answers. Imports are left out."""
    command = [sys.executable, "-c", _UNTYPESET, str(variants), *problems]
    return min(float(subprocess.run(command, check=True, capture_output=True).stdout) for _ in range(2))


def _command(folder: str, name: str, *arguments: str) -> float:
    return process_time(
        [sys.executable, "-m", "mechsym", "worksheet", *arguments, "-o", f"{folder}/{name}"], 1
    )


def rows() -> Iterator[Row]:
    for problem in ("spaceship", "slide", "projectile", "slope", "pendulum", "orbit"):
        one = _untypeset(1, problem)
        yield Row(
            f"variants of {problem}, typesetting aside", "100", _untypeset(100, problem), "one variant", one
        )
    yield Row("variants of orbit, typesetting aside", "1,000", _untypeset(1000, "orbit"), "one variant", one)
    with TemporaryDirectory() as folder:
        one = _command(folder, "sheet.tex", "slope", "--key", "--variants", "1")
        hundred = _command(folder, "sheet.tex", "slope", "--key", "--variants", "100")
        yield Row("mechsym worksheet slope --key, .tex", "100 variants", hundred, "one variant", one)
        for ending in ("pdf", "html", "docx"):
            for variants in ("1", "10"):
                seconds = _command(folder, f"sheet.{ending}", "slope", "--key", "--variants", variants)
                yield Row(
                    f"mechsym worksheet slope --key, .{ending}",
                    f"{variants} variant{'s' * (variants != '1')}",
                    seconds,
                )
