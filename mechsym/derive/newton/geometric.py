"""The notation with vectors and bivectors: -k |v|^2 unit(r), cross(v, B e_z), dot(B e_xy, v)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import sympy
from sympy import Expr

from mechsym.derive.newton.vectors import E_X, E_Y, E_Z, Vec, total, without_trig_identities
from mechsym.errors import MechsymError
from mechsym.notation.algebra import Algebra


@dataclass(frozen=True)
class Bivector:
    """An oriented plane, held as the vector normal to it: e_xy as e_z."""

    dual: Vec


type Value = Expr | Vec | Bivector

_BASIS: dict[str, Value] = {
    "e_x": E_X,
    "e_y": E_Y,
    "e_z": E_Z,
    "e_xy": Bivector(E_Z),
    "e_yz": Bivector(E_X),
    "e_zx": Bivector(E_Y),
    "e_yx": Bivector(-E_Z),
    "e_zy": Bivector(-E_X),
    "e_xz": Bivector(-E_Y),
}


def kind_of(value: Value) -> str:
    return (
        "a vector" if isinstance(value, Vec) else "a bivector" if isinstance(value, Bivector) else "a number"
    )


def _is_directed(value: Value) -> bool:
    return isinstance(value, Vec | Bivector)


def _scaled(value: Value, factor: Expr) -> Value:
    return Bivector(value.dual * factor) if isinstance(value, Bivector) else value * factor


def _magnitude(value: Value) -> Expr:
    vector = value.dual if isinstance(value, Bivector) else value
    return vector.norm() if isinstance(vector, Vec) else sympy.Abs(vector)


def _unit(value: Value) -> Value:
    if _magnitude(value) == 0:
        raise MechsymError("A zero vector has no direction.")
    return _scaled(value, 1 / _magnitude(value)) if _is_directed(value) else sympy.sign(value)


def _dot(left: Value, right: Value) -> Value:
    match left, right:
        case Vec(), Vec():
            return without_trig_identities(left.dot(right))
        case Bivector(), Vec():
            return right.cross(left.dual)
        case Vec(), Bivector():
            return right.dual.cross(left)
    raise MechsymError(
        f"dot takes two vectors, or a vector and a bivector, not {kind_of(left)} and {kind_of(right)}."
    )


def _cross(left: Value, right: Value) -> Vec:
    if not (isinstance(left, Vec) and isinstance(right, Vec)):
        raise MechsymError(f"cross and wedge take two vectors, not {kind_of(left)} and {kind_of(right)}.")
    return left.cross(right)


_ON_VECTORS: dict[str, tuple[int | None, Callable[..., Any]]] = {
    "abs": (1, _magnitude),
    "unit": (1, _unit),
    "dot": (2, _dot),
    "cross": (2, _cross),
    "wedge": (2, lambda left, right: Bivector(_cross(left, right))),
}


class Geometric(Algebra):
    functions: ClassVar[dict[str, tuple[int | None, Callable[..., Any]]]] = Algebra.functions | _ON_VECTORS

    def __init__(self, named: Mapping[str, Value], dimensions: int) -> None:
        self.named = named
        self.dimensions = dimensions

    def name(self, name: str) -> Value:
        return (
            self.named[name] if name in self.named else _BASIS[name] if name in _BASIS else super().name(name)
        )

    def call(self, name: str, arguments: Sequence[Any]) -> Value:
        if name not in _ON_VECTORS:
            _require_numbers(arguments, f"{name} takes numbers")
        return super().call(name, arguments)

    def add(self, terms: Sequence[Any]) -> Value:
        kinds = list(dict.fromkeys(map(kind_of, terms)))
        if len(kinds) > 1:
            raise MechsymError(
                f"This adds {kinds[0]} to {kinds[1]}. Here r and v are vectors; x and x' are components."
            )
        if isinstance(terms[0], Bivector):
            return Bivector(total(term.dual for term in terms))
        return total(terms) if isinstance(terms[0], Vec) else super().add(terms)

    def negate(self, value: Value) -> Value:
        return _scaled(value, sympy.S.NegativeOne)

    def multiply(self, factors: Sequence[Any]) -> Value:
        directed = [factor for factor in factors if _is_directed(factor)]
        if len(directed) > 1:
            raise MechsymError(
                "Say which product of two vectors this is: dot(a, b), cross(a, b) or wedge(a, b)."
            )
        number = super().multiply([factor for factor in factors if not _is_directed(factor)])
        return _scaled(directed[0], number) if directed else number

    def power(self, base: Value, exponent: Value) -> Value:
        _require_numbers([base, exponent], "Powers and quotients are of numbers")
        return super().power(base, exponent)

    def magnitude(self, value: Value) -> Expr:
        return _magnitude(value)

    def vector(self, components: Sequence[Any]) -> Vec:
        _require_numbers(components, "Components are numbers")
        if len(components) not in (self.dimensions, 3):
            raise MechsymError(f"A vector has {self.dimensions} components here, not {len(components)}.")
        return Vec(*components)

    def relation(self, operator: str, left: Value, right: Value) -> Any:
        _require_numbers([left, right], "Only numbers can be compared")
        return super().relation(operator, left, right)


def _require_numbers(values: Sequence[Value], rule: str) -> None:
    for value in filter(_is_directed, values):
        raise MechsymError(f"{rule}, but this is {kind_of(value)}. Its size is written with bars, as in |r|.")
