"""Classical mechanics: state a problem once; derive it, solve it, step it, and check each against the others."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mechsym.errors import MechsymError, NoClosedForm, NoEvent

if TYPE_CHECKING:
    from mechsym.front.answer import Answer
    from mechsym.front.makers import catalogue, equations, hamilton, lagrange, load, newton
    from mechsym.front.report import Report
    from mechsym.front.solution import Solution
    from mechsym.front.system import System
    from mechsym.front.trajectory import Trajectory
    from mechsym.front.typesetting import latex
    from mechsym.front.worksheets import worksheet
    from mechsym.numeric.methods import METHODS as methods

__all__ = [
    "Answer",
    "MechsymError",
    "NoClosedForm",
    "NoEvent",
    "Report",
    "Solution",
    "System",
    "Trajectory",
    "catalogue",
    "equations",
    "hamilton",
    "lagrange",
    "latex",
    "load",
    "methods",
    "newton",
    "worksheet",
]

# Each name is imported on first use, so that `import mechsym` and `mechsym --help` do not wait for SymPy.
_HOMES = {
    **{
        name: f"front.makers.{name}"
        for name in ("catalogue", "equations", "hamilton", "lagrange", "load", "newton")
    },
    **{
        name: f"front.{name.lower()}.{name}"
        for name in ("Answer", "Report", "Solution", "System", "Trajectory")
    },
    "latex": "front.typesetting.latex",
    "worksheet": "front.worksheets.worksheet",
    "methods": "numeric.methods.METHODS",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'mechsym' has no attribute {name!r}")
        module, _, attribute = _HOMES[name].rpartition(".")
        return globals().setdefault(name, getattr(import_module(f"mechsym.{module}"), attribute))


def __dir__() -> list[str]:
    return __all__
