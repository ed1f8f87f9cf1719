"""A problem as plain data: what a problem file holds, and what a worksheet is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mechsym.model.question import Question
from mechsym.model.setup import Statement

KINDS = ("compute", "derive", "show", "sketch", "choice", "wrong-step")


@dataclass(frozen=True)
class Part:
    """A question with what a worksheet needs to set it."""

    question: Question
    text: str = ""
    points: float | None = None
    kind: str | None = None
    """One of KINDS; None lets the answer decide between computing and deriving."""


@dataclass(frozen=True)
class Control:
    """In the live view: while `key` is held the parameter takes `value`; with `toggle`, until the next press."""

    key: str
    parameter: str
    value: Any
    toggle: bool = False


@dataclass(frozen=True)
class Problem:
    statement: Statement
    title: str = ""
    text: str = ""
    """Plain text, in which {name} stands for a parameter with its value and $...$ for a formula."""
    ranges: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    """The lowest and highest value of each parameter that varies, written like values."""
    require: tuple[str, ...] = ()
    """Conditions on the parameters that every variant must meet."""
    parts: tuple[Part, ...] = ()
    until: Any = None
    """How long to run when the user does not say: a time or a condition."""
    controls: tuple[Control, ...] = ()
    pointer: tuple[str, ...] = ()
    """The parameters that follow the mouse in the live view."""
