"""What `simulate` and `sweep` are told: when to stop, and how to step."""

import math
import re
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError
from mechsym.model.reading import read_condition, read_value
from mechsym.model.setup import Setup
from mechsym.notation.dimension import DURATION, Dimension
from mechsym.numeric.dynamics import Normalise
from mechsym.numeric.endings import Ending, endings
from mechsym.numeric.kernel import BY_DEFAULT, TOLERANCE, Stepping
from mechsym.numeric.methods import Method, method_named

_TOLERANCES = (1e-15, 1e-2)
_STEPS_WITHOUT_LIMIT = 400_000
"""How long to wait for a condition when no time limit is given."""


@dataclass(frozen=True)
class Until:
    setup: Setup
    """With labels for the condition's quantities."""
    end: float
    endings: tuple[Ending, ...] = ()


def number(setup: Setup, source: Any, dimension: Dimension | None, name: str) -> float:
    """A number, a quantity or a formula in the parameters, as a finite float in SI."""
    if isinstance(source, float) or (type(source) is int and abs(source) < 1e300):
        found = complex(source)
    else:
        expr = read_value(setup, source, dimension)
        setup.require(name, expr)
        if expr.free_symbols & setup.model.variables:
            raise MechsymError(f"{name} must be a fixed value, but {source} changes with the motion.")
        found = complex(expr.xreplace(setup.values))
    if found.imag or not math.isfinite(found.real):
        raise MechsymError(f"{name} must be a finite real number, not {source}.")
    return found.real


def duration(setup: Setup, source: Any, name: str) -> float:
    found = number(setup, source, DURATION, name)
    if found <= 0:
        raise MechsymError(f"{name} must be a time greater than zero, not {source}.")
    return found


def is_condition(source: Any) -> bool:
    if isinstance(source, str):
        return bool(re.search("[<>=≤≥≠]", source))
    return isinstance(source, Boolean) and not source.is_Symbol


def read_until(setup: Setup, until: Any, limit: Any, start: float = 0.0) -> Until:
    if until is None:
        raise MechsymError(
            'Say when to stop: a time, as in simulate(10), or a condition, as in simulate("y = 0").'
        )
    latest = math.inf if limit is None or limit == math.inf else duration(setup, limit, "limit")
    if is_condition(until):
        if (key := (read_until, until)) not in setup.memo:
            labelled, condition = read_condition(setup, until)
            labelled.require("The condition", condition)
            setup.memo[key] = (labelled, endings(condition))
        labelled, guards = setup.memo[key]
        return Until(labelled, latest, guards)
    end = number(setup, until, DURATION, "until")
    if end < start:
        raise MechsymError(f"until = {until} is before the start at t = {start:g}. Runs go forward in time.")
    return Until(setup, min(end, latest))


def read_stepping(
    until: Until,
    method: str | Method | None = None,
    dt: Any = None,
    tol: Any = None,
    damping: Any = None,
    normalise: Normalise = True,
) -> Stepping:
    stepping = BY_DEFAULT
    if not (method is None and dt is None and tol is None and damping is None and normalise is True):
        step = None if dt is None else duration(until.setup, dt, "dt")
        stepping = Stepping(
            method_named(method),
            step,
            _tolerance(tol),
            damping=read_damping(until.setup, damping),
            normalise=read_normalise(normalise),
        )
        _check_agreement(stepping, tol)
    return replace(stepping, most_steps=_STEPS_WITHOUT_LIMIT) if until.end == math.inf else stepping


def read_damping(setup: Setup, damping: Any) -> float:
    factor = 1.0 if damping is None else number(setup, damping, None, "damping")
    if not 0 < factor <= 1:
        raise MechsymError(
            f"damping multiplies the speeds at each step, so it lies in (0, 1], as 0.995 does; not {damping}."
        )
    return factor


def read_normalise(normalise: Any) -> Normalise:
    if normalise not in (True, False, "exponential"):
        raise MechsymError(f'normalise is True, False or "exponential"; not {normalise!r}.')
    return normalise


def _tolerance(tol: Any) -> float:
    if tol is None:
        return TOLERANCE
    if not (isinstance(tol, Real) and _TOLERANCES[0] <= float(tol) <= _TOLERANCES[1]):
        raise MechsymError(
            f"tol is a relative error per step, from {_TOLERANCES[0]} to {_TOLERANCES[1]}; not {tol!r}."
        )
    return float(tol)


def _check_agreement(stepping: Stepping, tol: Any) -> None:
    name = stepping.method.name
    if stepping.is_adaptive and stepping.damping != 1:
        raise MechsymError(
            'damping acts once a step, so it needs a fixed step: add method="semi-implicit-euler" and dt.'
        )
    if stepping.is_adaptive and stepping.normalise == "exponential":
        raise MechsymError('The exponential update needs a fixed step: add method="explicit-euler" and dt.')
    if not stepping.is_adaptive and stepping.dt is None:
        raise MechsymError(f"{name} takes fixed steps, so it needs their length, such as dt=0.01.")
    if not stepping.is_adaptive and tol is not None:
        raise MechsymError(
            f"{name} takes fixed steps and cannot keep to a tolerance. Leave out either tol, or method."
        )


def numbers(setup: Setup, source: Any, dimension: Dimension | None, name: str) -> np.ndarray:
    """An array in SI, from numbers, a pint array, or a list of whatever `number` takes."""
    if hasattr(source, "units") and hasattr(source, "magnitude"):
        return np.asarray(source.magnitude, dtype=float) * number(setup, 1 * source.units, dimension, name)
    try:
        array = np.asarray(source) if _is_plain(source) else np.fromiter(source, dtype=object)
    except ValueError:
        raise MechsymError(f"The values of {name} must form an array, with rows of equal length.") from None
    if array.dtype.kind in "fiu":
        return array.astype(float, copy=False)
    return np.array([number(setup, x, dimension, name) for x in array.ravel().tolist()]).reshape(array.shape)


def _is_plain(source: Any) -> bool:
    """NumPy would strip the units from a list of pint quantities."""
    return not (isinstance(source, list | tuple) and source and hasattr(source[0], "units"))
