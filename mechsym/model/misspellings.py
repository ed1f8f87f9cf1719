"""Names that parse as parameters but were hardly meant as such. Giving one a value shows that it was."""

from collections.abc import Collection, Iterator

import sympy
from sympy import Expr, Symbol

from mechsym.errors import MechsymError
from mechsym.model.model import Model
from mechsym.model.traversal import subexpressions
from mechsym.notation.names import is_word
from mechsym.notation.symbols import symbol


def require_no_misspelling(model: Model, valued: Collection[Expr]) -> None:
    if _doubts not in model.memo:
        model.memo[_doubts] = dict(_doubts(model))
    for name, why in model.memo[_doubts].items():
        if name not in valued:
            raise MechsymError(
                f"{name} would be a constant here. {why} If it is a parameter, give it a value."
            )


def _doubts(model: Model) -> Iterator[tuple[Symbol, str]]:
    metre, second = symbol("m"), symbol("s")
    if second in model.parameters and any(
        term.as_coeff_Mul()[1] == metre / second**2 for term in _constant_terms(model, *model.force)
    ):
        yield second, "Equations hold no units. Write g there, and give it the value with its unit."
    for word in sorted((name for name in model.all_parameters if is_word(name.name)), key=str):
        if word.name in ("deg", "degrees"):
            yield word, "Equations hold no units. Write an angle as 30° or pi/6."
        elif meant := _meant(model, word):
            yield word, f"Did you mean {meant}?"


def _meant(model: Model, word: Symbol) -> str | None:
    name = word.name
    if name.endswith("t") and not is_word(name[:-1]):
        calls = (part for part in subexpressions(*model.force) if part.is_Function and part.has(word))
        if any(not call.free_symbols & model.variables for call in calls):
            return f"{name[:-1]} t"
    # What only shifts the zero of the energy was meant to exert a force.
    is_idle = word not in model.parameters and model.lagrangian is not None
    for coordinate in map(str, model.positions):
        if is_idle and any(term.has(word) for term in _constant_terms(model, model.lagrangian)):
            if name.endswith(coordinate):
                return " ".join([*name.removesuffix(coordinate), coordinate])
            if sorted(name) == sorted(coordinate):
                return coordinate
        if name == f"k{coordinate}" and any(term.has(word) for term in _constant_terms(model, *model.force)):
            return f"k {coordinate}"
    return None


def _constant_terms(model: Model, *sums: Expr) -> Iterator[Expr]:
    terms = (term for whole in sums for term in sympy.Add.make_args(whole))
    return (term for term in terms if not term.free_symbols & model.variables)
