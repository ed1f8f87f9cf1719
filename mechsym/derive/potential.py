"""The potential of a force field, found as by hand: guess a term, differentiate it, and subtract."""

from collections.abc import Collection, Iterator, Mapping

import sympy
from sympy import Expr, Symbol

from mechsym.derive.algebra import ZERO, Polynomial, Workspace, tidy, total
from mechsym.derive.trigonometry import WAVES, partner

type Field = dict[Symbol, dict[Polynomial, Polynomial]]
"""Each component as a table of terms."""


def potential(forces: Mapping[Symbol, Expr], variables: Collection[Symbol] = ()) -> Expr | None:
    """U with -∂U/∂q equal to each force; None if none is found. Unlike `integrate`, this always ends."""
    for opened in ((), None):
        space = Workspace({*forces, *variables}, opened, most=2000)
        if (found := _descent(space, forces)) is not None:
            return tidy(space.write(found), forces)
    return None


def _descent(space: Workspace, forces: Mapping[Symbol, Expr]) -> Polynomial | None:
    remainder: Field = {name: space.table(space.read(force)) for name, force in forces.items()}
    pieces: list[Polynomial] = []
    for _ in range(3 * sum(map(len, remainder.values())) + 4):
        name = next((name for name, terms in remainder.items() if terms), None)
        if name is None:
            return total(pieces)
        trials = list(_trials(space, remainder, name, next(iter(remainder[name]))))
        if not trials:
            return None
        piece, changed = min(trials, key=lambda trial: _growth(remainder, trial[1]))
        pieces.append(piece)
        for component, terms in changed.items():
            for shape, coefficient in terms.items():
                remainder[component].pop(shape, None)
                if coefficient != ZERO:
                    remainder[component][shape] = coefficient
    return None


def _growth(remainder: Field, changed: Field) -> int:
    return sum(
        (coefficient != ZERO) - (shape in remainder[name])
        for name, terms in changed.items()
        for shape, coefficient in terms.items()
    )


def _trials(
    space: Workspace, remainder: Field, name: Symbol, shape: Polynomial
) -> Iterator[tuple[Polynomial, Field]]:
    """Each guess whose derivative holds this term, scaled to cancel it, with the coefficients it changes."""
    for guess in dict.fromkeys(_guesses(space, name, shape)):
        slopes = {q: space.table(slope) for q, slope in space.gradient(guess).items() if q in remainder}
        if shape in slopes.get(name, {}):
            scale = -space.quotient(remainder[name][shape], slopes[name][shape])
            changed = {
                q: {s: _sum(space, remainder[q].get(s, ZERO), scale * c) for s, c in terms.items()}
                for q, terms in slopes.items()
            }
            changed[name][shape] = ZERO
            yield scale * guess, changed


def _sum(space: Workspace, first: Polynomial, second: Polynomial) -> Polynomial:
    result = total([first, second])
    may_cancel = first != ZERO and result != ZERO and space.has_brackets
    return ZERO if may_cancel and tidy(space.write(result), ()) == 0 else result


def _guesses(space: Workspace, name: Symbol, shape: Polynomial) -> Iterator[Polynomial]:
    """Substitution: if the term is f(k) k' for one of its own factors k, try f(k) k, or log k for k'/k."""
    factors = space.bases(shape)
    partners = [partner(factor) for factor in factors if isinstance(factor, WAVES)]
    raised = [factor.base ** (factor.exp + 1) for factor in factors if factor.is_Pow]
    for inner in (*factors, *partners, *raised, name):
        kernel = space.whole(inner)
        for slope in space.table(space.gradient(kernel).get(name, ZERO)):
            guess = shape * kernel / slope
            yield space.read(sympy.log(inner**2) / 2) if guess.is_Number else guess
