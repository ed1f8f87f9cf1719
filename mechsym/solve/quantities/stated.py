"""What the derivation and the solving rules have already found."""

from dataclasses import replace

import sympy
from sympy import S

from mechsym.derive.conservation import conserved
from mechsym.errors import MechsymError, NoClosedForm
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME
from mechsym.solve.course import course, likely_course
from mechsym.solve.revising import concluded
from mechsym.solve.sought import spelling
from mechsym.solve.tidy import shorten


def equations(setup: Setup) -> Result:
    """The sides of the one equation, or a Tuple of left sides and one of right sides."""
    sides = zip(*(equation.args for equation in setup.model.equations), strict=True)
    left, right = (side[0] if len(side) == 1 else sympy.Tuple(*side) for side in sides)
    return Result(left, right, derivation=setup.model.derivation, meaning="equations of motion")


def energy(setup: Setup) -> Result:
    found = conserved(setup).get("energy")
    if found is None:
        raise MechsymError("No conserved energy was found. Ask for its formula at a moment, with when=.")
    form = shorten(found.formula.xreplace({**setup.start, TIME: S.Zero}))
    return replace(concluded(found, found.label, form, "It keeps its value at the start."), meaning="energy")


def fact_names(setup: Setup) -> dict[str, str]:
    """What the rules found on the way to the closed form, by its plain spelling."""
    try:
        return {spelling(name): name for case in likely_course(setup).cases for name in case.motion.facts}
    except NoClosedForm:
        return {}


def fact(setup: Setup, name: str) -> Result | None:
    written = fact_names(setup).get(name)
    return course(setup).fact(lambda motion: motion.facts.get(written)) if written else None
