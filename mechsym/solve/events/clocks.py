"""Variables that grow with t, and in which a formula is elementary: an amplitude, an anomaly, a logarithm."""

from collections.abc import Mapping
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Symbol, cos, elliptic_f, elliptic_k, pi, sin, sinh

from mechsym.model.steps import Step, step
from mechsym.notation.special import am, cn, dn, eccentric_anomaly, hyperbolic_anomaly, repulsive_anomaly, sn
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.ledger import Ledger
from mechsym.solve.tidy import coefficients
from mechsym.solve.working import Unsolved, at_start

_MEAN_ANOMALY = {
    eccentric_anomaly: lambda anomaly, e: anomaly - e * sin(anomaly),
    hyperbolic_anomaly: lambda anomaly, e: e * sinh(anomaly) - anomaly,
    repulsive_anomaly: lambda anomaly, e: e * sinh(anomaly) + anomaly,
}


class Clock(NamedTuple):
    name: Symbol
    reading: Expr
    """The new variable, where t now stands for how far it has moved from its start."""
    substitution: Mapping[Basic, Expr]
    """The old t, and the functions of it, in those terms."""
    introduction: Step


def other_clock(expr: Expr, ledger: Ledger) -> Clock | None:
    for kinds, make in (((am, sn, cn, dn), _amplitude), (tuple(_MEAN_ANOMALY), _anomaly)):
        functions = {part.args: part for part in expr.atoms(*kinds) if part.has(TIME)}
        if functions:
            function, *others = functions.values()
            if others or not (line := coefficients(function.args[0], TIME, 1)):
                raise Unsolved
            if function.func in (am, sn, cn, dn) and expr.has(1 / dn(*function.args)):
                return _amplitude_ahead(function, line[0], line[1], ledger)
            return make(function, line[0], line[1], ledger)
    logarithms = [part for part in expr.atoms(sympy.log) if part.has(TIME)]
    if len(logarithms) == 1 and expr.xreplace({logarithms[0]: sympy.Dummy()}).has(TIME):
        line = coefficients(logarithms[0].args[0], TIME, 1)
        return _logarithm(logarithms[0], line[0], line[1], ledger) if line else None
    return None


def _amplitude(function: Expr, offset: Expr, rate: Expr, ledger: Ledger) -> Clock:
    u, m = function.args
    if ledger.is_positive(m - 1):
        raise Unsolved
    name = _name(("phi", "psi"), ledger)
    reading = _amplitude_at(offset, m, ledger) + ledger.sign(rate) * TIME
    substitution = {
        am(u, m): reading,
        sn(u, m): sin(reading),
        cn(u, m): cos(reading),
        dn(u, m): sympy.sqrt(1 - m * sin(reading) ** 2),
        TIME: (elliptic_f(reading, m) - offset) / rate,
    }
    shown = [equation(sn(u, m), sin(name)), equation(u, elliptic_f(name, m))]
    return Clock(name, reading, substitution, step("Solve for the amplitude ", name, ", where", show=shown))


def _amplitude_ahead(function: Expr, offset: Expr, rate: Expr, ledger: Ledger) -> Clock:
    """A quarter period further on, the ratios cn/dn and sn/dn are a plain sn and cn."""
    u, m = function.args
    ahead, complement = u + elliptic_k(m), sympy.sqrt(1 - m)
    clock = _amplitude(sn(ahead, m), offset + elliptic_k(m), rate, ledger)
    s, c, d = (clock.substitution[kind(ahead, m)] for kind in (sn, cn, dn))
    behind = {sn(u, m): -c / d, cn(u, m): complement * s / d, dn(u, m): complement / d}
    return clock._replace(substitution={**behind, TIME: clock.substitution[TIME]})


def _amplitude_at(u: Expr, m: Expr, ledger: Ledger) -> Expr:
    inlined, whole = ledger.inlined(u), ledger.inlined(elliptic_k(m))
    if (quarters := inlined / whole).is_Integer:
        return quarters * pi / 2
    sign, integral = inlined.as_coeff_Mul()
    if isinstance(integral, elliptic_f) and abs(sign) == 1 and integral.args[1] == ledger.inlined(m):
        return sign * integral.args[0]
    return am(u, m)


def _anomaly(function: Expr, offset: Expr, rate: Expr, ledger: Ledger) -> Clock:
    name, e = _name((function.written[0], "xi"), ledger), function.args[1]
    mean = _MEAN_ANOMALY[function.func]
    # The mean anomaly at the start was usually made from the anomaly there.
    named = (start for start in ledger.definitions if start.name.startswith(f"{function.letters[0]}_0"))
    starts = (start for start in named if ledger.numbers(mean(start, e) - offset) == 0)
    reading = next(starts, at_start(function)) + ledger.sign(rate) * TIME
    substitution = {function: reading, TIME: (mean(reading, e) - offset) / rate}
    words = "Solve for the anomaly ", name, ". Kepler's equation then gives the time:"
    return Clock(name, reading, substitution, step(*words, show=[equation(mean(name, e), function.args[0])]))


def _logarithm(function: Expr, offset: Expr, rate: Expr, ledger: Ledger) -> Clock:
    name, change = _name(("u", "xi"), ledger), ledger.sign(rate) * TIME
    reading = sympy.log(offset) + change
    substitution = {function: reading, TIME: offset * (sympy.exp(change) - 1) / rate}
    return Clock(name, reading, substitution, step("Solve for ", equation(name, function), "."))


def _name(preferred: tuple[str, ...], ledger: Ledger) -> Symbol:
    return fresh(preferred, {*ledger.setup.symbols, *ledger.definitions})
