"""A throw: its apex, its time of flight and its range, with the ground at height zero."""

from dataclasses import replace

import sympy
from sympy import S, Symbol

from mechsym.errors import MechsymError
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.notation.symbols import TIME, dot, equation, fresh, symbol
from mechsym.solve.measuring import at_moment
from mechsym.solve.sought import Sought, sought


def _height(setup: Setup) -> Symbol:
    """The one coordinate that is pulled on when nothing moves; of several, the one that g pulls, or not x."""
    model = setup.model
    still = dict.fromkeys(model.speeds, S.Zero)
    pulls = {name: force.xreplace(still) for name, force in zip(model.positions, model.force, strict=False)}
    pulled = [name for name, pull in pulls.items() if pull != 0]
    if len(pulled) > 1 and not any(pull.has(*model.positions) for pull in pulls.values()):
        # A wind or a field pulls sideways too.
        pulled = [name for name in pulled if pulls[name].has(symbol("g"))] or pulled
        pulled = [name for name in pulled if name != symbol("x") or len(pulled) == 1]
    if len(pulled) != 1 or not model.is_second_order:
        raise MechsymError(
            'No one coordinate is clearly the height here. Name the moment yourself: ask("x", when="y = 0").'
        )
    return pulled[0]


def at_landing(setup: Setup, quantity: Sought) -> Result:
    return at_moment(setup, quantity, equation(_height(setup), S.Zero))


def at_apex(setup: Setup, quantity: Sought) -> Result:
    return at_moment(setup, quantity, equation(dot(_height(setup)), S.Zero))


def time_of_flight(setup: Setup) -> Result:
    return replace(at_landing(setup, sought(setup, TIME.name)), meaning="time of flight")


def apex(setup: Setup) -> Result:
    return replace(at_apex(setup, sought(setup, _height(setup).name)), meaning="greatest height")


def distance_flown(setup: Setup) -> Result:
    height = _height(setup)
    shifts = [name - setup.start[name] for name in setup.model.positions if name != height]
    if not shifts:
        raise MechsymError(f"A range needs a horizontal coordinate beside {height}.")
    distance = shifts[0] if len(shifts) == 1 else sympy.sqrt(sum(shift**2 for shift in shifts))
    quantity = replace(
        sought(setup, height.name), expr=distance, label=fresh(("R", "d"), setup.symbols), meaning="range"
    )
    return at_landing(setup, quantity)
