"""Kinks (sign, |x|, a step, min, max, a branch) as switches: formulas whose sign selects a smooth model."""

from collections.abc import Mapping

import sympy
from sympy import Basic, Expr, Symbol

from mechsym.model.model import KINKS, Model
from mechsym.model.traversal import formulas_in


def switches(model: Model) -> tuple[Expr, ...]:
    """The formula under each kink, once, with inner ones before those that hold them."""
    found = {
        _factored(argument, model.variables)[1]
        for kink in model.kinks
        for argument in _arguments(kink)
        if argument.free_symbols & model.variables
    }
    return tuple(
        sorted(found, key=lambda switch: (len(switch.atoms(*KINKS)), sympy.default_sort_key(switch)))
    )


def is_gentle(model: Model, switch: Expr) -> bool:
    """Whether it only bends a force, as in v |v|, and makes nothing jump."""
    under = [k for k in model.kinks if any(_factored(a, model.variables)[1] == switch for a in _arguments(k))]
    divisors = (power.base for f in model.force for power in f.atoms(sympy.Pow) if power.exp.is_negative)
    elsewhere = sympy.Tuple(
        *divisors, *formulas_in((model.rates, model.mass, model.constraints, model.walls))
    )
    return all(isinstance(kink, sympy.Abs | sympy.Min | sympy.Max) for kink in under) and not elsewhere.has(
        *under
    )


def _branches(kink: Expr) -> Expr:
    return kink.rewrite(sympy.Piecewise, deep=False) if isinstance(kink, sympy.Min | sympy.Max) else kink


def _arguments(kink: Expr) -> list[Expr]:
    kink = _branches(kink)
    if not isinstance(kink, sympy.Piecewise):
        return [kink.args[0]]
    return [test.lhs - test.rhs for _, condition in kink.args for test in condition.atoms(sympy.Rel)]


def _factored(argument: Expr, variables: frozenset[Symbol]) -> tuple[Expr, Expr]:
    """A constant and a switch, so that sign(x'), |2 x'| and -x' > 0 share theirs."""
    constant, switch = sympy.factor_terms(argument).as_independent(*variables, as_Add=False)
    return (-constant, -switch) if switch.could_extract_minus_sign() else (constant, switch)


def on_side(expr: Basic, sides: Mapping[Expr, Expr | int], variables: frozenset[Symbol]) -> Basic:
    """`expr` with each kink replaced by its branch, where `sides` gives the sign of each switch."""

    def side(argument: Expr) -> Expr | None:
        constant, switch = _factored(argument, variables)
        return sympy.sign(constant) * sides[switch] if switch in sides else None

    def decided(test: Basic) -> Basic:
        found = side(test.lhs - test.rhs)
        return test if found is None else test.func(found, 0)

    def visit(node: Basic) -> Basic:
        if not node.has(*KINKS):
            return node
        node = _branches(node)
        if isinstance(node, sympy.Piecewise):
            arms = (
                (value, when.xreplace({t: decided(t) for t in when.atoms(sympy.Rel)}))
                for value, when in node.args
            )
            return sympy.Piecewise(*((visit(value), when) for value, when in arms))
        found = side(node.args[0]) if isinstance(node, KINKS) else None
        if found is None:
            return node.func(*map(visit, node.args))
        if isinstance(node, sympy.Abs):
            return found * visit(node.args[0])
        return found if isinstance(node, sympy.sign) else (1 + found) / 2

    return visit(expr)


def faces(gap: Expr) -> list[Expr]:
    """A valley such as y - |x| as the smooth walls that form it, since a body can rest against two at once."""
    for term in sympy.Add.make_args(gap):
        factor, kink = term.as_coeff_Mul()
        if isinstance(kink, sympy.Abs) and factor < 0:
            sides = [kink.args[0], -kink.args[0]]
        elif isinstance(kink, sympy.Max if factor < 0 else sympy.Min):
            sides = list(kink.args)
        else:
            continue
        return [face for side in sides for face in faces(gap - term + factor * side)]
    return [gap]
