"""Bounces that each repeat the last on a smaller scale, summed as a geometric series into one phase."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol, floor, log

from mechsym.model.result import inline
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.dimension import DURATION
from mechsym.notation.symbols import TIME, equation, fresh
from mechsym.solve.ledger import Ledger
from mechsym.solve.moments import Stretch
from mechsym.solve.patterns import Pattern
from mechsym.solve.tidy import shorten


@dataclass(frozen=True)
class Hops:
    single: Stretch
    """The first hop."""
    bouncing: frozenset[Symbol]
    """The variables that the bounces affect. The others go on as if there were none."""
    speed: Symbol
    """The take-off speed of the first hop, to which its duration is proportional."""
    duration: Expr
    ratio: Expr

    def before(self, count: Expr) -> Expr:
        """The time that so many hops take."""
        if self.ratio == 1:
            return count * self.duration
        return self.duration * (1 - self.ratio**count) / (1 - self.ratio)

    def state(self, count: Expr, since_bounce: Expr, since_first: Expr) -> dict[Symbol, Expr]:
        smaller = {self.speed: self.ratio**count * self.speed, TIME: since_bounce}
        return {
            name: formula.xreplace(smaller if name in self.bouncing else {TIME: since_first})
            for name, formula in self.single.state.items()
        }

    def hop(self, count: int) -> tuple[Stretch, Expr]:
        """One hop on its own clock, with its duration."""
        before = self.before(S(count))
        motion = replace(self.single.motion, state=self.state(S(count), TIME, before + TIME))
        return Stretch(
            motion, self.single.model, self.single.begins + before
        ), self.ratio**count * self.duration


def hopping(
    pattern: Pattern, following: Mapping[Symbol, Expr], setup: Setup, values: Mapping[Symbol, Expr]
) -> Pattern | None:
    """All the bounces as one phase, if `following`, the next start, shows them to be of that kind."""
    hops = _recognised(pattern, following, setup)
    if hops is None:
        return None
    ledger = Ledger(replace(setup, values=values), values, pattern.definitions, pattern.conditions)
    if not ledger.is_positive(hops.ratio) or (excess := ledger.sign(hops.ratio - 1)) > 0:
        return None
    hops = replace(
        hops, duration=ledger.name(("T_1", "T"), hops.duration), ratio=hops.ratio if excess else S.One
    )
    total = hops.duration / (1 - hops.ratio) if excess else None
    taken = {*setup.symbols, *ledger.definitions}
    count, since = fresh("n", taken), fresh("tau", taken)
    whole = floor(TIME / hops.duration if total is None else log(1 - TIME / total) / log(hops.ratio))
    definitions = (*ledger.definitions.items(), (count, whole), (since, TIME - hops.before(count)))
    state = hops.state(count, since, TIME)
    shown = [*definitions[-2:], *(pair for pair in state.items() if pair[0] in hops.bouncing)]
    summing = step(
        "Each bounce multiplies the take-off speed, and so the time in the air, by ", hops.ratio,
        ". After ", count, " whole hops, with ", since, " the time since the last bounce,",
        show=[equation(*pair) for pair in shown],
    )  # fmt: skip
    single = hops.single.motion
    motion = replace(
        single, state=state, steps=(*single.steps, pattern.ending, summing), definitions=definitions
    )
    if total is None:
        period = ledger.result(
            fresh(("T", "P"), taken), hops.duration, sequence(*motion.steps), DURATION, "period"
        )
        motion = replace(motion, period=period)
    summed = replace(pattern, stretch=replace(hops.single, motion=motion), definitions=definitions, hops=hops)
    summed = replace(summed, conditions=tuple(ledger.conditions), guard=None, duration=total, final=None)
    if total is None:
        return summed
    final = {
        name: formula.xreplace({hops.speed: S.Zero, TIME: S.Zero} if name in hops.bouncing else {TIME: total})
        for name, formula in hops.single.state.items()
    }
    words = "The hops shrink in a geometric series, so all of them together take only ", total, "."
    return replace(summed, final=final, ending=step(*words))


def _recognised(pattern: Pattern, following: Mapping[Symbol, Expr], setup: Setup) -> Hops | None:
    assert pattern.final is not None and pattern.duration is not None
    changed = [name for name in following if following[name] != pattern.final[name]]
    own = {value for value in pattern.start.values() if value.is_Symbol} - setup.symbols
    if len(changed) != 1 or (speed := pattern.start[changed[0]]) not in own or not pattern.is_autonomous:
        return None
    ratio, pace = (
        shorten(inline(part, pattern.definitions) / speed)
        for part in (following[changed[0]], pattern.duration)
    )
    written = {name: inline(formula, pattern.definitions) for name, formula in pattern.stretch.state.items()}
    bouncing = frozenset(name for name, formula in written.items() if formula.has(speed))
    others = written.keys() - bouncing
    if (
        ratio.has(*own)
        or pace.has(*own)
        or any(written[name].free_symbols & own != {speed} for name in bouncing)
        or any(guard.expr.free_symbols & others for guard in pattern.phase.guards)
    ):
        return None
    motion = replace(
        pattern.stretch.motion, state={**pattern.stretch.state, **{name: written[name] for name in bouncing}}
    )
    return Hops(replace(pattern.stretch, motion=motion), bouncing, speed, pace * speed, ratio)
