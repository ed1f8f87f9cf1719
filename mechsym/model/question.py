"""A question about a system, as `System.ask` and the [[ask]] tables of a problem file put it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Question:
    find: Any
    """A coordinate, an output, a named quantity such as "period", a parameter, or a formula in such."""
    when: Any = None
    """The first moment at which a condition such as "y = 0" holds, or a named one such as "rest"."""
    against: str | None = None
    """Give `find` as a function of this coordinate rather than of time: the path y(x)."""
    maximise: str | None = None
    minimise: str | None = None
    """Find the value of the parameter `find` that makes this quantity largest, or smallest."""
    such_that: str | None = None
    """Find the value of the parameter `find` that makes this equation hold, such as "x = 50 m"."""
    limit: str | None = None
    """Such as "t -> oo" or "k -> 0"."""
    small: str | None = None
    """Expand in this parameter, up to the power `order`."""
    order: int = 2
    method: str | None = None
    step: Any = None
    """With a method: `find` after one step of this length, or at `when` in a run of such steps."""
    given: Mapping[str, Any] = field(default_factory=dict)
    starting: Mapping[str, Any] = field(default_factory=dict)
    """Values that hold for this question alone."""
