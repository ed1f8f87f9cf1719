"""Why a run could not go on, in physical terms."""

import numpy as np
import sympy
from sympy import Expr

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.traversal import subexpressions
from mechsym.notation.printing import text
from mechsym.notation.symbols import TIME
from mechsym.numeric.evaluate import Values, evaluator
from mechsym.numeric.kernel import END_OF_TIME, Stepping

_VANISHED = 1e-6
"""A quantity has gone to zero if it is this small a part of the largest it has been."""


class Breakdown(MechsymError):
    """The motion does not exist beyond the time `t`."""

    def __init__(self, t: float, cause: str) -> None:
        super().__init__(t, cause)
        self.t, self.cause = t, cause

    def __str__(self) -> str:
        return f"The motion cannot be followed past t = {self.t:.8g}: {self.cause}"


class OutOfSteps(MechsymError):
    def __init__(self, t: float, steps: int, end: float) -> None:
        super().__init__(t, steps, end)
        self.t, self.steps, self.end = t, steps, end

    def __str__(self) -> str:
        goal = f" of {self.end:.6g}" if self.end < END_OF_TIME else ""
        return (
            f"After {self.steps:,} steps the run has only reached t = {self.t:.6g}{goal}. Its fastest motion "
            "is very quick for so long a run. Run for less time, loosen tol, or make a very stiff spring a "
            "constraint."
        )


def breakdown(
    model: Model, values: Values, stepping: Stepping, t: np.ndarray, states: np.ndarray
) -> Breakdown:
    """The error for a run whose steps, given here, came to a halt."""
    rows = np.unique(np.linspace(0, len(t) - 1, 200).astype(int))
    history = (model, values, t[rows], states[rows])
    with np.errstate(all="ignore"):
        if not stepping.is_adaptive and len(t) > 1:
            cause = _instability(stepping)
        else:
            cause = _singular_mass(*history) or _singular_force(*history) or _runaway(model, states)
    return Breakdown(float(t[-1]), cause)


def _instability(stepping: Stepping) -> str:
    outcome = (
        "finds no solution for its next step"
        if stepping.method.implicit
        else "gives infinite or undefined values"
    )
    return (
        f"{stepping.method.name} with dt = {stepping.dt:.6g} {outcome}. Take a smaller step, or leave out "
        "method and dt to learn whether the motion itself breaks down."
    )


def _singular_mass(model: Model, values: Values, t: np.ndarray, states: np.ndarray) -> str | None:
    matrix, _ = model.linear_system
    size = len(matrix)
    entries = evaluator(model, [entry for row in matrix for entry in row])(values, t, states)
    if not np.isfinite(entries).all():
        return None
    # Scaled by the largest that each row and column has been, so that units do not matter.
    peaks = np.abs(entries).max(axis=0).reshape(size, size)
    by_row = peaks.max(axis=1, keepdims=True) + 1e-300
    by_column = (peaks / by_row).max(axis=0) + 1e-300
    _, strengths, directions = np.linalg.svd(entries[-1].reshape(size, size) / by_row / by_column)
    if strengths[-1] > (_VANISHED if len(t) > 1 else 1e-13):
        return None
    weakest = int(np.abs(directions[-1]).argmax())
    if weakest >= len(model.speeds):
        return (
            "the constraints are not independent there, so their forces are undetermined. Remove one that repeats "
            "another, or start away from this position."
        )
    return (
        f"the mass matrix is singular there, so {text(model.accelerations[weakest])} is undetermined"
        f"{_where(model, states[-1])}. Either a mass has run out, or the coordinates fail at this point, as "
        "angles do at a pole or at r = 0. Cartesian coordinates have no such points."
    )


def _singular_force(model: Model, values: Values, t: np.ndarray, states: np.ndarray) -> str | None:
    parts = subexpressions(*model.rates, *model.linear_system[1])
    risks = sorted((part for part in parts if _risky_argument(part) is not None), key=sympy.default_sort_key)
    if not risks:
        return None
    arguments: list[Expr] = [_risky_argument(part) for part in risks]
    sizes = evaluator(model, [*arguments, *risks])(values, t, states)
    remains = np.abs(sizes[-1, : len(risks)]) / (np.abs(sizes[:, : len(risks)]).max(axis=0) + 1e-300)
    undefined = ~np.isfinite(sizes[-1, len(risks) :]) & np.isfinite(sizes[-1, : len(risks)])
    worst = int(np.where(undefined, -1, np.nan_to_num(remains, nan=1)).argmin())
    if not (undefined[worst] or remains[worst] < _VANISHED):
        return None
    part, argument = risks[worst], arguments[worst]
    if (part.is_Pow and not part.exp.is_negative) or (sizes[-1, worst] < 0 and len(t) == 1):
        return (
            f"{text(part)} has no real value once {text(argument)} is negative{_where(model, states[-1])}. If the "
            "force stops there, write it with max(…, 0)."
        )
    if argument.has(*model.positions) and not argument.has(TIME, *model.speeds):
        return (
            f"a collision. {text(argument)} reaches zero, where the force is infinite or has no direction. Give "
            "the bodies a size, and stop the run when they touch."
        )
    return (
        f"{text(argument)} is zero there, and {text(part)} is infinite{_where(model, states[-1])}. Stop the run "
        "before that, or change the force near that point."
    )


def _risky_argument(part: Expr) -> Expr | None:
    """What must stay away from zero for this part of a formula to be real and finite."""
    if part.is_Pow and not (part.exp.is_Integer and part.exp > 0) and not part.base.is_number:
        return part.base
    if isinstance(part, sympy.tan | sympy.sec):
        return sympy.cos(part.args[0])
    return part.args[0] if isinstance(part, sympy.log) else None


def _runaway(model: Model, states: np.ndarray) -> str:
    typical = np.abs(states[: len(states) // 20 + 2]).max(axis=0) + 1e-100
    growth = np.abs(states[-1]) / typical
    if growth.max() > 1e4:
        name = text(model.state[int(growth.argmax())])
        return f"{name} grows without bound. Check the signs of the forces, or stop the run earlier."
    return (
        f"the forces are undefined there, or change infinitely fast{_where(model, states[-1])}. Check the "
        "equations at that state."
    )


def _where(model: Model, state: np.ndarray) -> str:
    if len(state) > 8:
        return ""
    return f" (at {', '.join(f'{text(name)} = {x:.4g}' for name, x in zip(model.state, state, strict=True))})"
