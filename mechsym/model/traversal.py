"""Finding and replacing the formulas inside nested plain data. Derivations are left alone."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from sympy import Basic

from mechsym.model.steps import Step
from mechsym.notation.dimension import Dimension


def _field_names(data: Any) -> list[str]:
    is_container = is_dataclass(data) and not isinstance(data, Step | Dimension)
    return [field.name for field in fields(data) if field.name != "caller_symbols"] if is_container else []


def formulas_in(data: Any) -> Iterator[Basic]:
    if isinstance(data, Basic):
        yield data
    elif isinstance(data, tuple | Mapping):
        for item in data.values() if isinstance(data, Mapping) else data:
            yield from formulas_in(item)
    else:
        for name in _field_names(data):
            yield from formulas_in(getattr(data, name))


def rewritten[Data](data: Data, rewrite: Callable[[Basic], Basic]) -> Data:
    """A copy with `rewrite` applied to each formula, and to each side of an equation."""
    changed: Any = data
    if isinstance(data, Basic):
        changed = data.func(*map(rewrite, data.args), evaluate=False) if data.is_Relational else rewrite(data)
    elif isinstance(data, tuple):
        changed = tuple(rewritten(item, rewrite) for item in data)
    elif isinstance(data, Mapping):
        changed = {key: rewritten(item, rewrite) for key, item in data.items()}
    elif names := _field_names(data):
        changed = replace(changed, **{name: rewritten(getattr(data, name), rewrite) for name in names})
    return changed


def subexpressions(*formulas: Basic) -> Iterator[Basic]:
    """Every distinct node once. Large models share most of theirs, which SymPy's walks revisit."""
    seen: set[Basic] = set()
    pending = list(formulas)
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            pending.extend(node.args)
            yield node
