"""Power series, also of moments that are known only through their equations."""

import sympy
from sympy import Dummy, Expr, S, Symbol

from mechsym.notation.symbols import TIME
from mechsym.solve.events.algebra import earliest
from mechsym.solve.events.search import FirstRoot
from mechsym.solve.ledger import Ledger
from mechsym.solve.tidy import shorten
from mechsym.solve.working import Unsolved

_SPARE_ORDERS = 2
"""A formula with weak drag divides by its square, so what goes into it needs two more terms."""


def expansion(expr: Expr, small: Symbol, order: int, ledger: Ledger) -> Expr:
    """Up to and including small**order."""
    depth, roots = order + _SPARE_ORDERS, {}
    for part in expr.atoms(FirstRoot, sympy.LambertW):
        if not part.has(small):
            continue
        if isinstance(part, FirstRoot):
            roots[part] = _first_root(part.args[0](TIME), small, depth, ledger)
        elif (launch := _launch_root(part)) is not None and shorten(launch + 1).xreplace(
            {small: S.Zero}
        ) == 0:
            roots[part] = _other_lambert_root(shorten(launch + 1), depth)
    return _truncated(expr.xreplace(roots), small, order)


def _truncated(expr: Expr, small: Symbol, order: int) -> Expr:
    return sympy.expand_mul(sympy.series(expr, small, 0, order + 1).removeO(), deep=False)


def _perturbed(zero: Expr, unknown: Symbol, root: Expr, small: Symbol, order: int) -> Expr:
    """The root of a polynomial in `small`, one power at a time from the simple root that it has at 0."""
    slope = shorten(zero.diff(unknown).xreplace({small: S.Zero}).xreplace({unknown: root}))
    if slope == 0:
        raise Unsolved
    for power in range(1, order + 1):
        left = zero.xreplace({unknown: root}).diff(small, power).xreplace({small: S.Zero})
        root -= shorten(left / slope / sympy.factorial(power)) * small**power
    return root


def _first_root(zero: Expr, small: Symbol, order: int, ledger: Ledger) -> Expr:
    polynomial = _truncated(zero, small, order)
    crossing = earliest(polynomial.xreplace({small: S.Zero}), ledger)
    if crossing is None:
        raise Unsolved
    return _perturbed(polynomial, TIME, ledger.tidy(crossing.time), small, order)


def _launch_root(lambert: Expr) -> Expr | None:
    """The s of W(s exp s)."""
    for growth in lambert.args[0].atoms(sympy.exp):
        if shorten(lambert.args[0].xreplace({growth: S.One}) - growth.args[0]) == 0:
            return growth.args[0]
    return None


def _other_lambert_root(gap: Expr, order: int) -> Expr:
    """Beside the branch point, w exp w = s exp s with s = gap - 1 has the other root w = s + u gap."""
    u, small = Dummy("u"), Dummy("gap")
    # This is ((s + u gap) exp(u gap) - s)/(u gap²).
    zero = sympy.Add(
        *(
            small**n * u**n * (1 / sympy.factorial(n + 1) + u * (n + 1) / sympy.factorial(n + 2))
            for n in range(order)
        )
    )
    return gap - 1 + (small * _perturbed(zero, u, S(-2), small, order - 1)).xreplace({small: gap})
