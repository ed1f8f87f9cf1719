"""The slips that programmers make, each as an edit of the stated physics with at most one knob."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from sympy import Expr, Symbol

from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text
from mechsym.notation.symbols import fresh
from mechsym.validate.finding import amount, digits_to_tell, percent
from mechsym.validate.replay.log import Log
from mechsym.validate.replay.physics import Distortion, Knob, Physics
from mechsym.validate.replay.shadow import Fit
from mechsym.validate.replay.start import Start

DEGREE = math.pi / 180
_RATIOS = (*np.geomspace(0.2, 5, 65), *(10.0**power for power in (-3, -2, -1, 1, 2, 3)), -0.5, -2)


class Meaning(NamedTuple):
    kind: str
    text: str
    cost: float
    """How unlikely such a slip is beforehand, in units of χ². One that needs no fitted number costs under 5."""


@dataclass(frozen=True, eq=False)
class Edit:
    physics: Physics
    otherwise: Callable[[float, Fit], Meaning | None]
    """What any value of the knob means. An edit without a knob is given 0."""
    special: dict[float, Meaning] = field(default_factory=dict)
    """Values of the knob that tell their own story."""
    guesses: Sequence[float] = ()
    scales: Sequence[int] = ()
    """The variables that the log holds multiplied by the knob."""

    def start(self, stated: Start, fit: Fit) -> Start:
        factors = np.ones(len(fit.log.y))
        factors[list(self.scales)] = fit.hypothesis.physics.settings[:1] if self.scales else 1
        return stated.as_logged(factors)

    def meaning(self, fit: Fit) -> Meaning | None:
        if not self.physics.knobs:
            return self.otherwise(0.0, fit)
        value, doubt = float(fit.hypothesis.physics.settings[0]), doubt_in(fit)
        neutral = float(self.physics.settings[0])
        if abs(value - neutral) > 100 * abs(neutral) and not _joins_up(fit):
            return None
        matches = [
            meaning
            for special, meaning in self.special.items()
            if abs(value - special) <= doubt + 1e-6 * abs(special - neutral)
            and doubt < 0.1 * abs(special - neutral)
        ]
        return min(matches, key=lambda meaning: meaning.cost) if matches else self.otherwise(value, fit)


def doubt_in(fit: Fit) -> float:
    """How far the knob may be from its fitted value. What no scheme reproduces has errors that do not average out."""
    return float(fit.uncertainties[0]) * (4 if fit.reproduces else 2 * math.sqrt(len(fit.log.t)))


@dataclass(frozen=True)
class Editor:
    setup: Setup
    physics: Physics
    log: Log

    @property
    def knob(self) -> Symbol:
        return fresh("knob", self.setup.symbols)

    def forced(self, force: Sequence[Expr], neutral: float | None = None, scale: float = 1.0) -> Physics:
        """With other forces, which hold the knob if it has a `neutral` value at which nothing is changed."""
        physics = replace(self.physics, model=replace(self.physics.model, force=tuple(force)))
        return physics if neutral is None else self.with_knob(physics, neutral, scale)

    def distorted(self, distortion: Distortion, neutral: float, scale: float) -> Physics:
        return self.with_knob(replace(self.physics, distortion=distortion), neutral, scale)

    def with_knob(self, physics: Physics, neutral: float, scale: float) -> Physics:
        return replace(
            physics, values={**physics.values, self.knob: neutral}, knobs=(Knob(self.knob, scale),)
        )


def parameter_edits(editor: Editor) -> Iterator[Edit]:
    physics = editor.physics
    for name in physics.model.parameters:
        stated = physics.values[name]
        special = _special_values(editor, name, stated) if stated else {}
        yield Edit(
            replace(physics, knobs=(Knob(name, abs(stated) / 1000 or 1e-3),)),
            _AnyValue(editor, name, stated),
            special,
            (*special, *(stated * ratio for ratio in _RATIOS)),
        )


def _is_inertia(editor: Editor, name: Symbol) -> bool:
    return any(entry.has(name) for row in editor.physics.model.mass for entry in row)


def _special_values(editor: Editor, name: Symbol, stated: float) -> dict[float, Meaning]:
    def meaning(value: float, remark: str, cost: float, kind: str = "parameter") -> tuple[float, Meaning]:
        words = f"{name} acts as {amount(editor.setup, name, value)}{remark}"
        return value, Meaning(kind, words, cost + 0.5 * _is_inertia(editor, name))

    was = f", not the stated {amount(editor.setup, name, stated)}"
    found = [
        meaning(-stated, f"{was}: is a sign wrong?", 1, "sign"),
        meaning(0, f"{was}: is the term with {name} missing?", 1, "missing-term"),
        meaning(stated / DEGREE, f"{was}: are degrees passed where radians are needed?", 1),
        meaning(stated * DEGREE, f"{was}: is it converted to radians twice?", 2),
        meaning(
            1, f"{was}: is {name} left out{' (force used as acceleration)' * _is_inertia(editor, name)}?", 2
        ),
        meaning(1 / stated, f"{was}: does it multiply where it should divide, or the other way round?", 2),
        meaning(stated**2, f"{was}: is it applied twice?", 3),
        meaning(math.copysign(abs(stated) ** 0.5, stated), f"{was}: is a square missing?", 3),
    ]
    factors = {0.5: "half", 2: "twice"}
    for other in editor.setup.values.keys() - editor.setup.labels - {name}:
        for power, verb in ((-1, "divided"), (1, "multiplied")):
            if value := editor.physics.values[other]:
                factor, usual = value**power, other.name in ("m", "M", "mass")
                size = f", {factors[factor]} the stated value" if factor in factors else was
                what = "the acceleration" if name.name == "g" else "its term"
                found.append(
                    meaning(stated * factor, f"{size}: is {what} {verb} by {other}?", 2 if usual else 3.5)
                )
    found += [
        meaning(stated * factor, f", {words} the stated value.", 3) for factor, words in factors.items()
    ]
    for factor, why in (
        (2 * math.pi, "are hertz and radians a second mixed up"),
        (0.3048, "are feet and metres mixed up"),
        (100, "are units mixed up"),
        (1000, "are units mixed up"),
    ):
        found += [meaning(stated * factor**power, f"{was}: {why}?", 4) for power in (-1, 1)]
    return dict(
        sorted((item for item in found if item[0] != stated), key=lambda item: (-item[1].cost, item[1].text))
    )


def _joins_up(fit: Fit) -> bool:
    """Whether each fitted state leads to the next. An absurd stiffness can fit any log, but only when linearised."""
    log, hypothesis = fit.log, fit.hypothesis
    ends = hypothesis.advance(log, hypothesis.whole_state(log.t, fit.states)[:, log.links])[: len(log.y)]
    return bool(
        (np.median(np.abs(ends - fit.states[:, log.links + 1]), axis=1) < log.usual_rate * log.span).all()
    )


@dataclass(frozen=True)
class _AnyValue:
    editor: Editor
    name: Symbol
    stated: float

    def __call__(self, value: float, fit: Fit) -> Meaning:
        setup, name, stated = self.editor.setup, self.name, self.stated
        plain, doubt = float(f"{value:.2g}"), doubt_in(fit) + 1e-7 * abs(value)
        is_plain = abs(plain - value) <= doubt < 2e-3 * abs(value)
        value = plain if is_plain else value
        digits, change = digits_to_tell(value, stated), value / stated - 1 if stated else math.inf
        found, expected = (amount(setup, name, number, digits) for number in (value, stated))
        words = f"{name} acts as {found}, not the stated {expected}"
        if abs(change) < 1:
            words += f" ({percent(abs(change))} {'more' if change > 0 else 'less'})"
        elif stated:
            words += f" ({number_text(change + 1, 3)} times as much)"
        cost = (4.6 if is_plain else 8) + 0.3 * _is_inertia(self.editor, name) + 6 * (change < -1)
        return Meaning("sign" if change < -1 else "parameter", words + ".", cost)
