"""The compiled stepper of a model, kept with the model."""

from dataclasses import dataclass
from typing import Any

from mechsym.model.model import Model
from mechsym.numeric.control import Controller, Scheme, Settings
from mechsym.numeric.dynamics import Dynamics, Normalise, parameters_of
from mechsym.numeric.graph import Graph
from mechsym.numeric.machine import Program
from mechsym.numeric.methods import DEFAULT, Method

TOLERANCE = 1e-13
MOST_STEPS = 20_000_000
END_OF_TIME = 1e20
"""Where a run with no end stops. In seconds, it is far more than the age of the universe."""

_INLINE_BELOW = 12
_INLINE_IN_LANES_BELOW = 150


@dataclass(frozen=True)
class Stepping:
    """How to step. A method that is not adaptive needs `dt`, and ends its steps on multiples of it."""

    method: Method = DEFAULT
    dt: float | None = None
    tol: float = TOLERANCE
    most_steps: int = MOST_STEPS
    damping: float = 1.0
    """A factor on the speeds at every fixed step."""
    normalise: Normalise = True

    @property
    def is_adaptive(self) -> bool:
        return self.method.estimate is not None

    def damping_over(self, time: Any) -> Any:
        return self.damping ** (time / self.dt) if self.damping != 1 else 1.0

    def settings(self, start: float, end: float, fewest_steps: int) -> Settings:
        # A step below the rounding of the time would never arrive.
        step = max((end - start) / fewest_steps, 1e-14 * abs(start)) if self.is_adaptive else self.dt
        return Settings(start, min(end, END_OF_TIME), self.tol, step, self.damping)


BY_DEFAULT = Stepping()


class Kernel(Program):
    """`begin` and `attempt` of a `Controller`. Its parameters are `parameters`, then the `Settings`."""

    def __init__(self, model: Model, scheme: Scheme, lanes: int) -> None:
        self.parameters = parameters_of(
            model, [*scheme.watched, *(ending.provided for ending in scheme.endings)]
        )
        graph = Graph(_INLINE_BELOW if lanes == 1 else _INLINE_IN_LANES_BELOW)
        controller = Controller(Dynamics(model, graph, self.parameters), scheme)
        super().__init__(graph, {"begin": controller.begin(), "attempt": controller.attempt()}, lanes)


def kernel(model: Model, scheme: Scheme, lanes: int = 1) -> Kernel:
    key = (Kernel, scheme, lanes)
    if key not in model.memo:
        model.memo[key] = Kernel(model, scheme, lanes)
    return model.memo[key]
