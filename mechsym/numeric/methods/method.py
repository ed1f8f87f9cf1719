"""What a method is, and what it steps.

A method is written once, over anything with arithmetic. The state is a NumPy array whose first axis runs
over the variables, positions first; its entries may be floats, rows of floats, SymPy or traced values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

lazy from mechsym.numeric.methods import analysis

type Array = np.ndarray
type Number = Any

PASSES = 12


class Flow:
    """y' = rate(t, y), where the first `positions` variables are q and the others are v."""

    is_positional = False
    """Whether q' is v, and the acceleration does not depend on v."""

    def __init__(self, rate: Callable[[Number, Array], Array], positions: int) -> None:
        self.rate = rate
        self.positions = positions

    def velocity(self, t: Number, q: Array, v: Array) -> Array:
        """q', which is v itself unless v is a momentum or a spin."""
        return self.rate(t, np.concatenate([q, v]))[: self.positions]

    def acceleration(self, t: Number, q: Array, v: Array) -> Array:
        return self.rate(t, np.concatenate([q, v]))[self.positions :]

    def implicit(self, t: Number, y: Array, h: Number) -> Array:
        """The state z with z = y + h rate(t, z). Each pass gains one power of h."""
        z = y
        for _ in range(PASSES):
            z = y + h * self.rate(t, z)
        return z


@dataclass(frozen=True, repr=False)
class Method:
    name: str
    order: int
    summary: str
    update: Callable[..., Any]
    """(flow, t, y, h) -> y; or, if `split`, (flow, t, q, v, h) -> (q, v)."""
    split: bool = False
    """Whether it treats positions and speeds differently, and so cannot step a first-order system."""
    symplectic: bool = False
    """Under forces that come from a potential, with constant masses."""
    implicit: bool = False
    estimate: Callable[..., tuple[Array, Number]] | None = None
    """Adaptive methods: (flow, t, y, h, square_norm) -> (y, the square of the step's error)."""
    estimate_order: int = 0
    """The power of h with which that error falls."""
    aliases: tuple[str, ...] = ()

    def step(self, flow: Flow, t: Number, y: Array, h: Number) -> Array:
        """The state a step h after t."""
        if not self.split:
            return self.update(flow, t, y, h)
        return np.concatenate(self.update(flow, t, y[: flow.positions], y[flow.positions :], h))

    @property
    def update_rule(self) -> list[Any]:
        """The equations of one step."""
        return _analysis().update_rule(self)

    @property
    def error_term(self) -> list[Any]:
        """The leading error of one step for q'' = a(q); a_k is the kth derivative of a.

        Above order 6 it would fill pages, and is given for a linear force.
        """
        return _analysis().error_term(self)

    @property
    def stability_limit(self) -> Any:
        """The largest ω h at which an oscillator does not grow."""
        return _analysis().stability_limit(self)

    @property
    def decay_limit(self) -> Any:
        """The largest k h at which v' = -k v does not grow."""
        return _analysis().decay_limit(self)

    def __repr__(self) -> str:
        return f"{self.name} (order {self.order}): {self.summary}"


def _analysis() -> Any:
    return analysis
