"""One name, one symbol. Inside mechsym x, x' and x'' are three plain real symbols."""

from collections.abc import Collection, Iterable, Mapping

import sympy
from sympy import Basic, Eq, Expr, Symbol


def symbol(name: str) -> Symbol:
    return Symbol(name, real=True)


TIME = symbol("t")


def dot(variable: Symbol) -> Symbol:
    """The symbol for the time derivative: x gives x', and x' gives x''."""
    return symbol(variable.name + "'")


def order(variable: Symbol) -> int:
    """How many primes the name ends in."""
    return len(variable.name) - len(variable.name.rstrip("'"))


def fresh(preferred: str | Iterable[str], taken: Collection[Symbol]) -> Symbol:
    """A symbol that is not in `taken`: the first free preferred name, or else a numbered one."""
    names = [preferred] if isinstance(preferred, str) else list(preferred)
    stem = names[0] if "_" in names[0] else names[0] + "_"
    # After t_1 comes t_1b, since t_11 would read as the eleventh.
    names += [names[0] + letter for letter in "bcdefghjk" if names[0][-1].isdigit()]
    numbered = (f"{stem}{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in map(symbol, (*names, *numbered)) if candidate not in taken)


def equation(left: Basic, right: Basic) -> Eq:
    """An equation left as written; SymPy would otherwise try, slowly, to decide it."""
    return Eq(left, right, evaluate=False)


def time_derivative(expr: Expr, rates: Mapping[Symbol, Expr]) -> Expr:
    """d/dt by the chain rule, where `rates` gives the derivative of each symbol that varies."""
    present = expr.free_symbols
    terms = (expr.diff(variable) * rate for variable, rate in rates.items() if variable in present)
    return sympy.Add(expr.diff(TIME), *terms)
