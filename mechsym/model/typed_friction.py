"""Friction typed as -k v/|v| in a plane, recognised so that it sticks and slips as a support's does."""

from dataclasses import replace

import sympy
from sympy import Expr

from mechsym.model.model import Friction, Model
from mechsym.model.setup import Setup
from mechsym.model.traversal import subexpressions
from mechsym.notation.symbols import fresh


def directions(model: Model) -> dict[Expr, tuple[Expr, ...]]:
    """For each sum b in the speeds whose root divides a force: what is divided by it, in each force."""
    if directions not in model.memo:
        roots = (part for part in subexpressions(*model.force) if part.is_Pow and part.exp == -sympy.S.Half)
        sums = sorted({root.base for root in roots if root.has(*model.speeds)}, key=sympy.default_sort_key)
        found = {b: tuple(_divided_by_root(force, b) for force in model.force) for b in sums}
        model.memo[directions] = {b: parts for b, parts in found.items() if any(parts)}
    return model.memo[directions]


def _divided_by_root(force: Expr, square: Expr) -> Expr:
    size = sympy.Dummy(positive=True)
    part = _in_size(force, square, size).coeff(size, -1)
    return sympy.S.Zero if square in sympy.Mul.make_args(sympy.factor(part)) else part


def _in_size(force: Expr, square: Expr, size: Expr) -> Expr:
    """Multiplied out, so that drag written as (b v + c v²) x'/v has nothing left to divide by."""
    return sympy.expand_mul(force.subs(square, size**2))


def with_typed_friction(setup: Setup) -> Setup:
    model = setup.model
    for square, parts in directions(setup.model).items():
        slip = tuple(map(_root, sympy.Add.make_args(square)))
        if len(slip) != 2 or any(
            u is None or sympy.Tuple(*model.gradient(u)).has(*model.speeds) for u in slip
        ):
            continue
        pulls = [square.diff(speed) / 2 for speed in model.speeds]
        sizes = {
            sympy.factor(-part / pull) if pull else sympy.nan
            for part, pull in zip(parts, pulls, strict=True)
            if part or pull
        }
        if len(sizes) == 1 and setup.sign(size := sizes.pop()) == 1:
            model = model.memo.setdefault(
                (with_typed_friction, square), _with_friction(model, square, slip, size)
            )
    return replace(setup, model=model)


def _root(term: Expr) -> Expr | None:
    """u, of u²."""
    number, rest = term.as_coeff_Mul()
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest)]
    if number < 0 or not all(exponent.is_even for _, exponent in powers):
        return None
    return sympy.sqrt(number) * sympy.Mul(*(base ** (exponent / 2) for base, exponent in powers))


def _with_friction(model: Model, square: Expr, slip: tuple[Expr, ...], size: Expr) -> Model:
    speed = sympy.Dummy(positive=True)
    terms = (sympy.Add.make_args(_in_size(force, square, speed)) for force in model.force)
    rest = (sympy.Add(*(term for term in each if not term.has(1 / speed))) for each in terms)
    taken = model.variables | model.all_parameters
    names = tuple(fresh(f"f_{2 * len(model.frictions) + place}", taken) for place in (1, 2))
    return replace(
        model,
        force=tuple(force.xreplace({speed: sympy.sqrt(square)}) for force in rest),
        frictions=(*model.frictions, Friction(slip, size, size, names)),
    )
