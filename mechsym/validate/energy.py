"""The mechanical energy along a log, for its figure."""

from dataclasses import replace

import sympy
from sympy import Expr

from mechsym.derive.conservation import conserved
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME


def mechanical_energy(setup: Setup) -> Expr | None:
    """What would be conserved without drag, drive, friction and walls."""
    model = setup.model
    still = dict.fromkeys((*model.speeds, TIME), sympy.S.Zero)
    lossless = replace(
        model, walls=(), frictions=(), resets=(), nonpotential=(sympy.S.Zero,) * len(model.nonpotential)
    )
    for candidate in (
        lossless,
        replace(lossless, force=tuple(force.xreplace(still) for force in model.force)),
    ):
        energy = conserved(replace(setup, model=candidate)).get("energy")
        if energy is not None and not setup.missing(energy.formula):
            return energy.formula
    return None
