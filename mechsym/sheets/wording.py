"""The words of a problem or a question, where the teacher wrote none, and the values they left out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sympy import Basic, S, Symbol

from mechsym.model.model import Model
from mechsym.model.problem import Problem
from mechsym.model.setup import Setup
from mechsym.notation import parse
from mechsym.notation.markup import plain
from mechsym.notation.names import canonical
from mechsym.notation.symbols import TIME, equation, symbol
from mechsym.numeric.options import is_condition
from mechsym.sheets.document import Block, Math, Paragraph
from mechsym.sheets.formulas import displayed, sentence
from mechsym.sheets.instances import Instance
from mechsym.sheets.posed import Posed
from mechsym.sheets.prose import Words, listed, mentioned, paragraphs, stated, typed_formula
from mechsym.solve.limits import split_arrow
from mechsym.solve.sought import spelling

_VERBS = {"compute": "Calculate ", "choice": "Choose the right answer for ", "sketch": "Sketch the graph of "}
_IN_FULL = {
    "apex": "the greatest height",
    "direction": "the direction of motion",
    "equilibrium": "the position of equilibrium",
    **{f"frequency {n}": f"the angular frequency of mode {n} (from the slowest)" for n in range(1, 41)},
}


def statement(
    problem: Problem, setup: Setup, taken: frozenset[Symbol], unsaid: list[Symbol]
) -> Iterator[Block]:
    """`unsaid` are the parameters whose values the text does not give."""
    if problem.text.strip():
        yield from paragraphs(problem.text, setup, taken, _take(setup, unsaid))
        return
    for opening, formulas in _physics(setup.model):
        yield from [Paragraph((opening,), leads=True)] if formulas else []
        yield from (block for formula in formulas for block in displayed(formula, taken))
    started = [name for name, value in setup.start.items() if value not in setup.unstated]
    yield from sentence((*_events(setup), *_start(setup, started), *_take(setup, unsaid)), taken)


def _physics(model: Model) -> list[tuple[str, Sequence[Basic]]]:
    """In the terms in which it was stated, so that the equations of motion are left to derive."""
    if model.lagrangian is None or model.scene or not model.is_second_order:
        return [("A system moves according to", model.equations)]
    forces = zip(model.positions, model.nonpotential, strict=False)
    return [
        ("A system has the Lagrangian", [equation(symbol("L"), model.lagrangian)]),
        ("It is held to", [equation(constraint.expr, S.Zero) for constraint in model.constraints]),
        (
            "It also feels the generalised force",
            [equation(symbol(f"Q_{q}"), force) for q, force in forces if force != 0],
        ),
    ]


def _events(setup: Setup) -> Iterator[str | Basic]:
    for wall in setup.model.walls:
        yield from (" It is kept to ", wall.gap >= 0, " by a wall with restitution ", wall.restitution, ".")
    for reset in setup.model.resets:
        changes = listed(equation(*pair) for pair in reset.assignments.items())
        yield from (" Whenever ", reset.condition, ", it jumps to ", *changes, ".")


def _start(setup: Setup, names: Iterable[Symbol]) -> Words:
    values = [stated(setup, name) for name in names]
    return (" It starts with ", *listed(values), ".") if values else ()


def _take(setup: Setup, names: list[Symbol]) -> Words:
    return (" Take ", *listed(stated(setup, name) for name in names), ".") if names else ()


def unmentioned(problem: Problem, setup: Setup, parts: Iterable[Posed]) -> list[Symbol]:
    """The given values that a student needs, and that no text states."""
    needed = {name for posed in parts for name in _needs(posed) - posed.own - mentioned(posed.part.text)}
    if not problem.text.strip():
        needed = set(setup.values)
    unsaid = (needed & setup.values.keys()) - setup.labels - mentioned(problem.text)
    return [name for name in map(symbol, setup.statement.given) if name in unsaid]


def _needs(posed: Posed) -> frozenset[Symbol]:
    """A numerical result may rest on any value, and so may the regime and a graph."""
    if posed.is_tied or posed.kind == "sketch":
        return posed.inputs | {
            *posed.setup.model.parameters,
            *(n for v in posed.setup.start.values() for n in v.free_symbols),
        }
    return posed.inputs | {name for condition in posed.result.conditions for name in condition.free_symbols}


def question(instance: Instance, ending: Words = ()) -> Iterator[Block]:
    """The teacher's words if there are any, with the values that hold for this part alone."""
    posed, setup = instance.posed, instance.setup
    text, asked = posed.part.text, posed.part.question
    own = [
        name
        for name in sorted(posed.own - mentioned(text), key=str)
        if name in setup.values or name in setup.defined
    ]
    if text.strip():
        return paragraphs(text, setup, posed.taken, (*_take(setup, own), *ending))
    start = _start(setup, map(parse.name, asked.starting))
    return sentence((*_take(setup, own), *start, " ", *_request(posed), *ending), posed.taken)


def _request(posed: Posed) -> Words:
    if posed.kind == "wrong-step":
        return ("A student was asked for ", *sought(posed), ".")
    if posed.kind == "derive" and posed.result.meaning == "equations of motion":
        return ("Derive ", *sought(posed), ".")
    if posed.kind == "show":
        verb = " are" if posed.statements[1:] else " is" if posed.is_equations else " is given by"
        return ("Show that ", *sought(posed), verb)
    return (_VERBS.get(posed.kind, "Derive an expression for "), *sought(posed), ".")


def _typed(source: str, setup: Setup) -> str | Math | Basic:
    """A formula, unless it names something in words."""
    words = re.findall(r"(?<!\w)[^\W\d_]{3,}(?![\w(])", re.split(r"[=<>]", source)[0])
    is_words = any(symbol(canonical(word)) not in setup.symbols for word in words)
    found = None if is_words else typed_formula(source, setup)
    return "the " * is_words + plain(source).removeprefix("the ") if found is None else found


def sought(posed: Posed) -> Words:
    """Such as: the normal force N when s = 4 m."""
    asked = posed.part.question
    if posed.result.meaning == "equations of motion":
        return (f"the equation{'s' * (len(posed.statements) > 1)} of motion",)

    def typed(source: Any) -> str | Math | Basic:
        return _typed(str(source), posed.setup)

    found = _IN_FULL.get(spelling(asked.find)) or typed(asked.find)
    meaning = posed.result.meaning if not isinstance(found, str) else ""
    words: list[str | Math | Basic] = [f"the {meaning} ", found] if meaning else [found]
    if asked.maximise or asked.minimise:
        extreme = " largest" if asked.maximise else " smallest"
        words = ["the value of ", found, " that makes ", typed(asked.maximise or asked.minimise), extreme]
    if asked.such_that:
        words = ["the value of ", found, " for which ", typed(asked.such_that)]
    if asked.against or posed.kind == "sketch" or TIME in posed.inputs:
        words += [
            " against " if posed.kind == "sketch" else " as a function of ",
            typed(asked.against or "t"),
        ]
    if asked.when and not is_condition(asked.when):
        named = spelling(asked.when)
        words += [
            " until " if posed.kind == "sketch" else " at ",
            "the " * (named in ("apex", "top speed")),
            named,
        ]
    elif asked.when:
        words += [" until " if posed.kind == "sketch" else " when ", typed(asked.when)]
    if asked.method:
        length = [" of length ", typed(str(asked.step))] if asked.step is not None else []
        words += [
            " in steps" if asked.when else " after one step",
            *length,
            f" of the {plain(asked.method)} method",
        ]
    if asked.limit:
        name, target = split_arrow(asked.limit)
        is_endless = target.lstrip("+-") in ("oo", "inf", "infinity", "∞")
        end = Math("-" * target.startswith("-") + r"\infty") if is_endless else typed(target)
        words += [" as ", typed(name), " tends to ", end]
    if asked.small:
        words += [" for small ", typed(asked.small), f", up to order {asked.order}"]
    return tuple(words)
