"""What the validator has to say, and numbers as it says them."""

from dataclasses import dataclass

from sympy import Symbol

from mechsym.model.setup import Setup
from mechsym.notation.dimension import DURATION
from mechsym.notation.printing import Measure, number_text, text
from mechsym.notation.symbols import TIME


@dataclass(frozen=True)
class Finding:
    kind: str
    """parameter, sign, missing-term, extra-term, wrong-term, initial-state, timing, impact, blow-up or accuracy."""
    text: str


def amount(setup: Setup, name: Symbol, value: float, digits: int = 4) -> str:
    """A value of `name`, with its unit if the system has units."""
    dimension = DURATION if name == TIME and setup.dimensions else setup.dimensions.get(name)
    return text(Measure(float(value), dimension, digits))


def digits_to_tell(first: float, second: float) -> int:
    return next((n for n in range(4, 12) if number_text(first, n - 1) != number_text(second, n - 1)), 4)


def percent(fraction: float) -> str:
    return (
        f"{number_text(100 * fraction, 2)}%"
        if 1e-5 <= fraction < 1e3 or not fraction
        else number_text(fraction, 2)
    )


def step_text(setup: Setup, step: float) -> str:
    """Such as 0.02 s, or 1/60 s where that is shorter."""
    written, rate = amount(setup, TIME, step, 6), 1 / step
    if rate > 2 and abs(rate - round(rate)) < 1e-6 * rate and abs(float(f"{step:.2g}") - step) > 1e-9 * step:
        return f"1/{round(rate)}{' s' * bool(setup.dimensions)}"
    return written
