"""What a question asks for: a variable, an output by its name or its meaning, or a formula in those."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.model.reading import read_condition, read_formula
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import Step, sequence, step
from mechsym.notation.dimension import Dimension
from mechsym.notation.parse import Reader
from mechsym.notation.symbols import equation
from mechsym.solve.kinematics import scalar_names
from mechsym.solve.revising import dimension_in


@dataclass(frozen=True)
class Sought:
    label: Expr
    expr: Expr
    """In the state, the accelerations and the reactions."""
    derivation: Step
    dimension: Dimension | None
    meaning: str

    def found_by(self, find: Callable[[Expr, Expr], Result]) -> Result:
        result = find(self.expr, self.label)
        derivation = sequence(self.derivation, result.derivation)
        return replace(result, derivation=derivation, dimension=self.dimension, meaning=self.meaning)


def spelling(words: str) -> str:
    """One spelling for "Small-angle period", "the small angle period" and "small_angle_period"."""
    return " ".join(words.lower().replace("-", " ").replace("_", " ").split()).removeprefix("the ")


def output_names(setup: Setup) -> dict[str, Symbol]:
    """Each output by what a book calls it."""
    outputs = reversed(list(setup.model.outputs.items()))
    names = {spelling(output.meaning): name for name, output in outputs if output.meaning}
    # "Friction force" needs no "on the block" where only one body has any.
    kinds = [words.partition(" on ")[0] for words in names]
    return {
        kind: name for kind, name in zip(kinds, names.values(), strict=True) if kinds.count(kind) == 1
    } | names


def names_in_words(setup: Setup, source: Any) -> Mapping[str, Expr]:
    """The outputs, and the words of kinematics unless the text plainly has none."""
    is_worded = isinstance(source, str) and re.search("[a-z]{5}", source, re.I)
    return {**(scalar_names(setup) if is_worded else {}), **output_names(setup)}


def in_symbols(source: Any, names: Mapping[str, Expr], setup: Setup) -> Any:
    """Text with each of these names in words replaced by its symbol. The system's own symbols win."""
    own = {name.name for name in setup.symbols}

    def written(name: Expr, found: re.Match[str]) -> str:
        return found[0] if found[0] in own else f" {name if name.is_Symbol else f'({name})'} "

    for words in sorted(names, key=len, reverse=True) if isinstance(source, str) else ():
        pattern = r"(?<![\w'])(the\s+)?" + r"[\s_-]+".join(map(re.escape, words.split())) + r"(?![\w'])"
        source = re.sub(pattern, partial(written, names[words]), source, flags=re.I)
    return source.strip() if isinstance(source, str) else source


def read_moment(setup: Setup, source: Any) -> tuple[Setup, Boolean]:
    """A condition, in which outputs may go by their names in words."""
    return read_condition(setup, in_symbols(source, names_in_words(setup, source), setup))


def sought(setup: Setup, source: Any) -> Sought:
    source = in_symbols(source, names_in_words(setup, source), setup)
    expr = read_formula(setup, source)
    label = Reader(source, known=[name.name for name in setup.symbols]).formula(source)
    outputs = {name: output for name, output in setup.model.outputs.items() if label.has(name)}
    steps = [
        o.derivation if len(o.derivation) else step("By definition,", show=[equation(name, o.expr)])
        for name, o in outputs.items()
    ]
    own = outputs.get(label)
    dimension = (own and own.dimension) or dimension_in(Result(label, expr), setup)
    return Sought(label, expr, sequence(*steps), dimension, own.meaning if own else "")
