"""The rules for forces of position, central forces, tops and curved constraints, in the order tried."""

from mechsym.solve.motion import Rule
from mechsym.solve.rules.nonlinear.attitude import precessing_quaternion
from mechsym.solve.rules.nonlinear.central import along_a_line, cartesian, polar
from mechsym.solve.rules.nonlinear.duffing import symmetric_well
from mechsym.solve.rules.nonlinear.holonomic import curved_constraint
from mechsym.solve.rules.nonlinear.nutation import symmetric_top
from mechsym.solve.rules.nonlinear.pendulum import pendulum
from mechsym.solve.rules.nonlinear.power_law import just_escaping
from mechsym.solve.rules.nonlinear.steady import steady
from mechsym.solve.rules.nonlinear.substitution import change_of_variable
from mechsym.solve.rules.nonlinear.top import free_top
from mechsym.solve.rules.nonlinear.two_body import two_bodies
from mechsym.solve.rules.nonlinear.wells import polynomial_well

TURNING: tuple[Rule, ...] = (polar, steady)
"""Tried before variables at rest are set aside, which would leave a circular orbit without its period."""

RULES: tuple[Rule, ...] = (
    curved_constraint,
    pendulum,
    along_a_line,
    just_escaping,
    symmetric_well,
    polynomial_well,
    change_of_variable,
    cartesian,
    two_bodies,
    free_top,
    symmetric_top,
    precessing_quaternion,
)
