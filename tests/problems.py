"""The reference systems, with answers from 113-bit integration."""

import json
from pathlib import Path

import mechsym as ms

REFERENCE = Path(__file__).parent / "reference"
PROBLEMS = json.loads((REFERENCE / "problems.json").read_text())


def system_of(problem):
    if "equations" in problem:
        system = ms.equations(*problem["equations"])
    else:
        keys = ("T", "U", "dissipation", "constraints", "coords")
        system = ms.lagrange(**{key: problem[key] for key in keys if key in problem})
    return system.given(problem["params"]).starting(problem["initial"])
