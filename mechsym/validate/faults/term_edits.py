"""Edits of the force: a stated term scaled or miswritten, or a term that was never stated."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations

import sympy
from sympy import Abs, Basic, Expr, cos, sign, sin, tan

from mechsym.model.traversal import subexpressions
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME, dot
from mechsym.validate.faults.edits import DEGREE, Edit, Editor, Meaning
from mechsym.validate.faults.loop_edits import damping_words
from mechsym.validate.finding import amount
from mechsym.validate.replay.shadow import Fit

_LARGEST_EDITED = 250
"""In nodes. The terms of a larger model are too many to try, and are not the ones its simulator was written in."""
_POWERS = (-2, -1, -0.5, 0.5, 1, 2)


def term_edits(editor: Editor) -> Iterator[Edit]:
    force = editor.physics.model.force
    nodes = sorted(subexpressions(*force), key=sympy.default_sort_key)
    if len(nodes) > _LARGEST_EDITED:
        return
    for node in nodes:
        for where, rewritten in _places(editor, node):
            yield from _swaps(editor, node, where, rewritten)
            yield from _reshapings(editor, node, where, rewritten)
    yield from _whole_terms(editor)


type Rewritten = Callable[[Expr], list[Expr]]


def _places(editor: Editor, node: Basic) -> Iterator[tuple[str, Rewritten]]:
    """A slip is made wherever the node stands, or in one equation only."""
    force = editor.physics.model.force
    holders = [index for index, formula in enumerate(force) if formula.has(node)]

    def within(indices: Sequence[int]) -> Rewritten:
        return lambda new: [
            f.xreplace({node: new}) if index in indices else f for index, f in enumerate(force)
        ]

    yield _where(editor, holders), within(holders)
    if (
        1 < len(holders) <= 3
        and not node.is_Pow
        and not (node.is_Add and all(term.is_Pow for term in node.args))
    ):
        yield from ((_where(editor, [index]), within([index])) for index in holders)


def _where(editor: Editor, indices: Sequence[int]) -> str:
    accelerations = editor.physics.model.accelerations
    return f" in the equation for {accelerations[indices[0]]}" * (len(indices) == 1 < len(accelerations))


def _fixed(editor: Editor, force: Sequence[Expr], meaning: Meaning) -> Edit:
    return Edit(editor.forced(force), lambda *_: meaning)


def _swaps(editor: Editor, node: Expr, where: str, rewritten: Rewritten) -> Iterator[Edit]:
    """One function for another."""
    if not isinstance(node, sin | cos | tan | Abs | sign):
        return
    inner, one = node.args[0], sympy.S.One
    others: Mapping[type, Sequence[tuple[Expr, str]]] = {
        sin: [
            (inner, ": the small-angle approximation"),
            (cos(inner), ""),
            (tan(inner), ""),
            (one, ": is the sine missing?"),
        ],
        cos: [(sin(inner), ""), (one, ": is the cosine missing?")],
        tan: [(inner, ": the small-angle approximation"), (sin(inner), "")],
        Abs: [(inner, ", so the force keeps one sign: is the abs missing?")],
        sign: [(one, ", so the force keeps one sign"), (-one, ", so the force keeps one sign"), (inner, "")],
    }
    for other, hint in others[type(node)]:
        words = f"The log has {text(other)} in place of {text(node)}{where}{hint}"
        yield _fixed(editor, rewritten(other), Meaning("wrong-term", words + "." * (words[-1] != "?"), 1.5))
    if isinstance(node, sin) and any(formula.has(cos(inner)) for formula in editor.physics.model.force):
        force = [
            formula.xreplace({node: cos(inner), cos(inner): node}) for formula in editor.physics.model.force
        ]
        yield _fixed(
            editor, force, Meaning("wrong-term", f"The sine and cosine of {text(inner)} are swapped.", 1)
        )


def _reshapings(editor: Editor, node: Expr, where: str, rewritten: Rewritten) -> Iterator[Edit]:
    model, knob = editor.physics.model, editor.knob
    varies = node.has(*model.state)
    if isinstance(node, sin | cos | tan) and varies:
        special = {
            factor: Meaning("parameter", f"{text(node)}{where} is given {text(node.args[0])} {words}?", 2)
            for factor, words in (
                (DEGREE, "times π/180: is it converted to radians twice"),
                (1 / DEGREE, "in degrees: does it need radians"),
            )
        }
        for factor, meaning in special.items():
            yield _fixed(editor, rewritten(node.func(factor * node.args[0])), meaning)
    if varies and (isinstance(node, Abs) or (node.is_Pow and node.exp.is_number)):
        base, power = (node.args[0], sympy.S.One) if isinstance(node, Abs) else node.args
        yield _power(editor, rewritten, node, base, power, f"{text(node)}{where}")
    if varies and node.is_Pow and node.exp.is_Integer and node.exp > 1:
        for other in (node / node.base, node * node.base):
            yield _fixed(
                editor,
                rewritten(other),
                Meaning("wrong-term", f"The log has {text(other)} in place of {text(node)}{where}.", 1.5),
            )
    if varies and node.is_Pow and node.exp.is_negative and node.base.is_Add:
        size = float(editor.log.magnitude[: editor.log.positions or None].max()) ** 2
        yield Edit(
            editor.forced(rewritten((node.base + knob) ** node.exp), 0, size / 100),
            lambda value, _: Meaning(
                "wrong-term",
                f"{number_text(value)} is added to {text(node.base)}: is the force softened?",
                10,
            ),
        )
    if node.is_Add and node not in model.force:
        for term in node.args:
            yield _scaled(
                editor, rewritten(node + (knob - 1) * term), f"{text(term)} in {text(node)}{where}", term, 1
            )


def _with_factor(rewritten: Rewritten, rest: Expr, factor: Expr) -> list[Expr]:
    return rewritten(rest * factor)


def _power(editor: Editor, rewritten: Rewritten, node: Expr, base: Expr, power: Expr, what: str) -> Edit:
    """The node times a power of its base's size, which keeps its sign."""

    def meaning(change: float, cost: float) -> Meaning:
        shown = text(
            sympy.Pow(Abs(base) if not base.is_Add else base, sympy.Rational(f"{float(power) + change:.3g}"))
        )
        hint = (
            "is a direction not normalised, or a square root missing?"
            if base.is_Add
            else "is the power wrong?"
        )
        if base.has(*editor.physics.model.speeds):
            hint = "does the drag go as another power of the speed?"
        return Meaning("wrong-term", f"The factor {what} acts in size as {shown}: {hint}", cost)

    force = rewritten(node * (base**2 + sympy.Float(1e-60)) ** (editor.knob / 2))
    special = {float(change): meaning(change, 2) for change in _POWERS}
    return Edit(editor.forced(force, 0), lambda change, _: meaning(change, 13), special, _POWERS)


def _scaled(editor: Editor, force: Sequence[Expr], what: str, term: Expr, extra_cost: float) -> Edit:
    special = {
        -1.0: Meaning("sign", f"The term {what} has the wrong sign.", 1.5 + extra_cost),
        0.0: Meaning("missing-term", f"The term {what} is missing.", 1.5 + extra_cost),
    }
    kind = "parameter" if term.has(*editor.physics.model.parameters) else "wrong-term"
    return Edit(
        editor.forced(force, 1),
        lambda value, _: Meaning(
            kind,
            f"The term {what} acts {number_text(value, 5)} times as strongly as stated.",
            10 + extra_cost,
        ),
        special,
        tuple(special),
    )


def _whole_terms(editor: Editor) -> Iterator[Edit]:
    model, knob = editor.physics.model, editor.knob
    speed = sympy.sqrt(sympy.Add(*(v**2 for v in model.speeds)))
    for index, formula in enumerate(model.force):
        where = _where(editor, [index])
        for term in sympy.Add.make_args(formula) if formula != 0 else ():

            def rewritten(new: Expr, index: int = index, term: Expr = term) -> list[Expr]:
                return [f - term + new if at == index else f for at, f in enumerate(model.force)]

            yield _scaled(editor, rewritten(knob * term), f"{text(term)}{where}", term, 0)
            for factor in set(sympy.Mul.make_args(term)) & set(model.state):
                if len(term.free_symbols & set(model.state)) == 1 == term.count(factor):
                    yield _power(
                        editor,
                        partial(_with_factor, rewritten, term / factor),
                        factor,
                        factor,
                        sympy.S.One,
                        f"{factor} in {text(term)}{where}",
                    )
    force = sympy.Tuple(*model.force)
    yield _whole_force(editor)
    if not force.has(TIME, *model.state):
        yield _piling_up(editor)
    if len(model.speeds) > 1 and force.has(speed):
        apart = [
            formula.xreplace({speed: Abs(v)}) for formula, v in zip(model.force, model.speeds, strict=True)
        ]
        yield _fixed(
            editor,
            apart,
            Meaning("wrong-term", f"Each component's drag uses its own speed in place of {text(speed)}.", 1),
        )
    if force.has(TIME):
        yield _fixed(
            editor,
            force.xreplace({TIME: 0}),
            Meaning("timing", "The force always has its value at t = 0: does its clock advance?", 0.5),
        )
    for group in (model.positions, model.speeds) if len(model.speeds) <= 3 else ():
        for right, wrong in permutations(group, 2):
            own = group.index(right)
            if own < len(force) and force[own].has(right):
                slipped = [f.xreplace({right: wrong}) if at == own else f for at, f in enumerate(force)]
                yield _fixed(
                    editor,
                    slipped,
                    Meaning(
                        "wrong-term", f"The log has {wrong} in place of {right}{_where(editor, [own])}.", 3
                    ),
                )


def _whole_force(editor: Editor) -> Edit:
    def meaning(factor: float, hint: str, cost: float) -> Meaning:
        return Meaning(
            "parameter", f"The whole acceleration is {number_text(factor)} times the stated one{hint}", cost
        )

    span = editor.log.span
    hints = {1 / span: ": is dt left out of the velocity's update?", span: ": is dt applied twice?"}
    special = {factor: meaning(factor, hint, 2) for factor, hint in hints.items() if factor != 1}
    force = [editor.knob * formula for formula in editor.physics.model.force]
    return Edit(
        editor.forced(force, 1, 1e-3), lambda factor, _: meaning(factor, ".", 9.5), special, tuple(special)
    )


def _piling_up(editor: Editor) -> Edit:
    def meaning(rate: float, fit: Fit) -> Meaning | None:
        words = "The force grows by its own size every step: is the sum of the forces never cleared?"
        return Meaning("extra-term", words, 2) if math.isclose(rate * fit.step, 1, rel_tol=0.02) else None

    force = [(1 + editor.knob * TIME) * formula for formula in editor.physics.model.force]
    guesses = [count / editor.log.span for count in (1, 2, 5, 10)]
    return Edit(editor.forced(force, 0, editor.log.pace), meaning, guesses=guesses)


def added_terms(editor: Editor) -> Iterator[Edit]:
    model, log, setup = editor.physics.model, editor.log, editor.setup
    speeds, count = model.speeds, len(model.speeds)
    pull = float(log.usual_rate[log.positions :].max())

    def added(accelerations: Sequence[Expr], size: float, words: Callable[..., str], cost: float) -> Edit:
        force = [
            formula
            + editor.knob * sympy.Add(*(entry * a for entry, a in zip(row, accelerations, strict=True)))
            for formula, row in zip(model.force, model.mass, strict=True)
        ]
        return Edit(
            editor.forced(force, 0, pull / size),
            lambda value, fit: Meaning("extra-term", words(value, fit), cost),
        )

    fastest, speed = (
        float(log.magnitude[log.positions :].max()),
        sympy.sqrt(sympy.Add(*(v**2 for v in speeds))),
    )
    yield added([-v for v in speeds], fastest, lambda rate, fit: damping_words(editor, rate, fit), 9)
    yield added(
        [-v * speed for v in speeds],
        fastest**2,
        lambda k, _: f"There is a drag that was not stated, of {number_text(k)} times the speed squared.",
        12,
    )
    for index, variable in enumerate(speeds if count <= 4 else ()):
        name, only = dot(variable), [sympy.Integer(at == index) for at in range(count)]
        yield added(
            only,
            1,
            lambda a, _, name=name: (
                f"There is a constant force that was not stated: {name} has an extra {amount(setup, name, a)}."
            ),
            11,
        )
        shapes = [
            sign(variable),
            *([variable] if count > 1 else []),
            *(q**n for q in model.positions[index : index + 1] for n in (1, 3)),
        ]
        for shape in shapes:
            size = float(abs(editor.physics.formulas([shape])(log.t, log.y)).max()) or 1.0
            yield added(
                [unit * shape for unit in only],
                size,
                lambda k, _, name=name, shape=shape: (
                    f"There is a force that was not stated: {name} has an extra term {number_text(k)} {text(shape)}."
                ),
                13,
            )
