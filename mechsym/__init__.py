"""Classical mechanics: state a problem once; derive it, solve it, step it, and check each against the others."""

from mechsym.errors import MechsymError, NoClosedForm, NoEvent
lazy from mechsym.front.answer import Answer
lazy from mechsym.front.makers import catalogue, equations, hamilton, lagrange, load, newton
lazy from mechsym.front.report import Report
lazy from mechsym.front.solution import Solution
lazy from mechsym.front.system import System
lazy from mechsym.front.trajectory import Trajectory
lazy from mechsym.front.typesetting import latex
lazy from mechsym.front.worksheets import worksheet
lazy from mechsym.numeric.methods import METHODS as methods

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
