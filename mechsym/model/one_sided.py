"""Forces that can act one way only: what the values alone, or the start, say about them."""

from contextlib import suppress

from sympy import Expr, S

from mechsym.errors import MechsymError
from mechsym.model.explicit import solved
from mechsym.model.model import Model, OneSided
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME


def _explicit(force: Expr, model: Model) -> Expr:
    if model.is_smooth and force.has(*model.accelerations, *model.reactions):
        # Too large a system is left to the stepper.
        with suppress(MechsymError):
            return force.xreplace(solved(model))
    return force


def is_steady(limit: OneSided, model: Model) -> bool:
    return not _explicit(limit.force, model).free_symbols & model.variables


def undecided(setup: Setup) -> list[OneSided]:
    """Those that must be watched during the motion, and that the values are enough to watch."""
    model = setup.model
    known = (limit for limit in model.one_sided if not setup.missing(limit.force, limit.scale))
    return [
        limit
        for limit in known
        if not (is_steady(limit, model) and setup.sign(_explicit(limit.force, model)) in (0, 1))
    ]


def require_at_start(setup: Setup) -> None:
    for limit in setup.model.one_sided:
        if setup.sign(_explicit(limit.force, setup.model).xreplace({**setup.start, TIME: S.Zero})) == -1:
            raise MechsymError(f"At t = 0, {limit.reason}")
