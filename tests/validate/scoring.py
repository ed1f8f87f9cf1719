"""Score the validator on the reference runs or on generated ones.

python -m tests.validate.scoring [--seed S] [--runs N] [--reference | --further]
"""

import argparse
import json
import math
import tempfile
import time
from collections import Counter
from pathlib import Path

import mechsym as ms
from tests.validate.generator import Run, generate
from tests.validate.specimens import FURTHER_SPECIMENS, SPECIMENS

RUNS = Path(__file__).parents[1] / "reference" / "runs"


def reference_runs():
    for entry in json.loads((RUNS / "manifest.json").read_text()):
        bug = entry["bug"] or {"kinds": [], "text": entry["note"]}
        yield Run(
            entry["file"],
            entry["equations"],
            entry["params"],
            entry["initial"],
            entry.get("impact", {}).get("restitution"),
            (RUNS / entry["file"]).read_text(),
            entry["method"],
            entry["dt"],
            bug["kinds"],
            [entry["source"], bug["text"]],
        )


def report_on(run):
    system = ms.equations(*run.equations).given(run.params).starting(run.start)
    if run.restitution:
        system = system.impact("y >= 0", restitution=run.restitution)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "run.csv"
        path.write_text(run.text)
        return system.validate(path)


def marks(run, report):
    """What the run counts towards, and whether the report is right on each count."""
    found = {"conclusive": report.verdict != "inconclusive"}
    if run.kinds:
        found["faulty run does not pass"] = report.verdict != "pass"
        found["first finding of the right kind"] = any(f.kind in run.kinds for f in report.findings[:1])
    else:
        found["honest run does not fail"] = report.verdict != "fail"
        if run.dt:
            step_named = report.dt is not None and math.isclose(report.dt, run.dt, rel_tol=1e-3)
            found["method and step named"] = run.method in report.methods and step_named
            if "pass: the exact motion" not in report.summary.replace("right physics, but inaccurate: ", ""):
                found["method and step named, where step error shows"] = found["method and step named"]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--reference", action="store_true")
    parser.add_argument("--further", action="store_true")
    options = parser.parse_args()
    specimens = FURTHER_SPECIMENS if options.further else SPECIMENS
    generated = (generate(number, options.seed, specimens) for number in range(options.runs))
    runs = reference_runs() if options.reference else generated
    right, total = Counter(), Counter()
    for number, run in enumerate(runs):
        started = time.process_time()
        report = report_on(run)
        found = marks(run, report)
        total.update(found.keys())
        right.update(name for name, good in found.items() if good)
        if not all(found.values()):
            print(f"{number} {run.name} ({time.process_time() - started:.1f} s): {'; '.join(run.story)}")
            print("   ", str(report).splitlines()[0], flush=True)
    for name in sorted(total):
        print(f"{name}: {right[name]} of {total[name]}")


if __name__ == "__main__":
    main()
