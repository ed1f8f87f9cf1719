"""The contacts of a log, checked apart from its flights, and only as finely as a stepped contact allows."""

from collections.abc import Iterator

import numpy as np
import sympy

from mechsym.errors import MechsymError
from mechsym.model.model import Wall
from mechsym.model.setup import Setup
from mechsym.notation.printing import number_text, text
from mechsym.notation.symbols import TIME
from mechsym.numeric.simulate import run
from mechsym.validate.finding import Finding, amount, digits_to_tell
from mechsym.validate.replay.contacts import SKIN, Contact, Flights, stretches
from mechsym.validate.replay.physics import Array
from mechsym.validate.replay.schemes import EXACT

_LONGEST_BOUNCE = 8
_LONGEST_COMPARED = 60
_MOST_COMPARED = 5


def contact_findings(setup: Setup, flights: Flights, states: Array, step: float) -> list[Finding]:
    """`states` are the log's, cleaned of rounding by the replay of its flights."""
    findings = []
    for contact in flights.contacts:
        found = None
        if contact.wall is not None:
            wall = _WallCheck(setup, flights, contact, contact.wall, states)
            found = wall.penetration() or wall.restitution(step) or wall.sticking()
        found = found or next(_departures(setup, flights, contact, states), None)
        findings += [found] if found else []
    return findings


def steps_between_rows(setup: Setup, flights: Flights, states: Array) -> int:
    """Exact flights show no step, but a loop that sets the body back on the wall starts each rebound on a tick."""
    walls = [_WallCheck(setup, flights, each, each.wall, states) for each in flights.contacts if each.wall]
    return max((wall.steps_to_a_row() for wall in walls), default=1)


class _WallCheck:
    def __init__(self, setup: Setup, flights: Flights, contact: Contact, wall: Wall, states: Array) -> None:
        self.setup, self.log, self.wall, self.states = setup, flights.log, wall, states
        self.flow, self.ends = flights.physics.flow(), stretches(contact.touched)
        formulas = [wall.gap, setup.model.velocity_form(wall.gap), wall.restitution]
        self.measure = flights.physics.formulas(formulas)
        self.gap, self.approach, self.stated = self.measure(self.log.t, states)
        self.name = text(sympy.Ge(wall.gap, 0, evaluate=False))

    def penetration(self) -> Finding | None:
        log = self.log
        reach = np.abs(self.approach[self.gap >= 0]).max(initial=np.abs(self.approach[0])) * log.span
        allowed = 3 * reach + 0.02 * log.scale[: log.positions].max() + 4 * log.noise[: log.positions].max()
        if self.gap.min() >= -allowed:
            return None
        when = amount(self.setup, TIME, log.t[np.argmax(self.gap < -allowed / 3)])
        return Finding(
            "impact",
            f"The wall {self.name} does not hold: from t = {when} the body is inside it, by up to "
            f"{number_text(-self.gap.min())}. Is the impact missing, or is the body not moved back out?",
        )

    def restitution(self, step: float) -> Finding | None:
        """A stepped loop reverses the speed at some instant near the crossing, which moves the ratio a little."""
        before, after = self._bounces()
        if not len(before):
            return None
        earliest, latest = self.log.t[before] - step, self.log.t[after] + step
        crossing, leaving = (self._at_the_wall(rows, earliest, latest) for rows in (before, after))
        tick = self.log.t[before] + step * np.floor((crossing - self.log.t[before]) / step)
        instants = [crossing, *(tick + shift * step for shift in (-1, 0, 1, 2)), leaving]
        if not self.log.interval:
            instants.append(self.log.t[np.searchsorted(self.log.t, crossing).clip(before, after)])
        ratios = np.array([-self._flown(after, t)[1] / self._flown(before, t)[1] for t in instants])
        stated, blur = self.stated[before], self._blur(before) + self._step_error(before, after, step)
        if (
            np.abs(self._flown(after, crossing)[0] / self.approach[before]) <= (blur + 1e-3) * self.log.span
        ).all():
            # The rebound sets out from the crossing itself, so the simulator located it and no other instant counts.
            ratios[:] = ratios[0]
        if not np.isfinite(ratios).all() or (np.abs(ratios - stated) <= blur).any(axis=0).all():
            return None
        shared = [
            r for r in ratios[:, 0] if len(before) > 1 and (np.abs(ratios - r) <= blur).any(axis=0).all()
        ]
        outside = (stated < ratios.min(axis=0) - blur - 0.01) | (stated > ratios.max(axis=0) + blur + 0.01)
        if shared and blur.max() < min(
            np.abs(ratios[2] - ratios[3]).min() / 30, abs(shared[0] - stated[0]) / 5
        ):
            return self._wrong(shared[0], stated[0], self.log.t[after[0]])
        at = int(np.argmax(outside))
        return (
            self._wrong(round(ratios[0, at], 2), stated[at], self.log.t[after[at]]) if outside.any() else None
        )

    def sticking(self) -> Finding | None:
        """A brisk impact after which the body stays at the wall, though it should fly well clear."""
        log, (before, after) = self.log, self.ends.T
        for first, last in self.ends[self._is_brisk(before) & (after - before > _LONGEST_BOUNCE)][
            :_MOST_COMPARED
        ]:
            t = log.t[first : last + 1]
            if (exact := _exact_motion(self.setup, t, self.states[:, first])) is None:
                continue
            rise, risen = self.measure(t, exact)[0, 3:].max(), self.gap[first + 3 : last + 1].max()
            if rise > 2 * max(risen, 0) - 1.5 * self.approach[first] * log.span + 2 * SKIN * np.ptp(self.gap):
                return Finding(
                    "impact",
                    f"At t = {amount(self.setup, TIME, t[1])} the body sticks to the wall {self.name}, and should "
                    f"rebound by {number_text(rise, 3)}. Is its velocity reversed again while it is inside?",
                )
        return None

    def _is_brisk(self, rows: Array) -> Array:
        """Engines stop the last small bounces dead."""
        return -self.approach[rows] > 0.25 * np.abs(self.approach).max()

    def steps_to_a_row(self) -> int:
        (before, after), log = self._bounces(), self.log
        if not (len(before) and log.is_even):
            return 1
        phases = (self._at_the_wall(after, log.t[before], log.t[after]) - log.t[before]) / log.span
        blur = self._blur(after) / min(1, log.span * log.pace)
        # Only so many counts are tried that one is unlikely to fit by chance.
        counts = (n for n in range(1, 101) if n * np.prod(np.minimum(1, 2 * n * blur)) < 0.05)
        return next((n for n in counts if (np.abs(phases - np.round(phases * n) / n) <= blur).all()), 1)

    def _bounces(self) -> tuple[Array, Array]:
        """The rows before and after each brief, brisk bounce."""
        before, after = self.ends.T
        clean = (after - before <= _LONGEST_BOUNCE) & self._is_brisk(before) & (self.approach[after] > 0)
        clean &= (after < len(self.log.t) - 1) & ((before > 0) | self.log.observed.all())
        return before[clean][:50], after[clean][:50]

    def _at_the_wall(self, rows: Array, earliest: Array, latest: Array) -> Array:
        """When the flight through each row meets the wall."""
        times = self.log.t[rows]
        for _ in range(6):
            gap, approach, _ = self._flown(rows, times)
            times = np.clip(times - gap / approach, earliest, latest)
        return times

    def _step_error(self, before: Array, after: Array, step: float) -> Array:
        """What a first-order method may lose between the rows, where the force is not constant."""
        t = self.log.t
        bends = sum(
            np.abs(np.diff([self._flown(rows, t[rows] + n * step)[1] for n in (-1, 0, 1)], 2, axis=0)[0])
            for rows in (before, after)
        )
        return bends * (t[after] - t[before] + step) / step / np.abs(self.approach[before])

    def _flown(self, rows: Array, times: Array) -> Array:
        t = self.log.t[rows]
        return self.measure(times, EXACT.step(self.flow, t, self.states[:, rows], times - t))

    def _blur(self, rows: Array) -> Array:
        log = self.log
        doubt = 4 * (log.noise.max(axis=1) + log.leeway)
        speeds = (
            doubt[log.positions :].max() if log.observed.all() else doubt[: log.positions].max() / log.span
        )
        return 1e-6 + 2 * speeds / np.abs(self.approach[rows])

    def _wrong(self, found: float, stated: float, time: float) -> Finding:
        digits = digits_to_tell(found, stated)
        hints = {
            stated**2: "is it applied twice, or multiplied for the two bodies?",
            stated**0.5: "is it taken as a ratio of heights?",
            1.0: "is it left out?",
        }
        hint = next((f": {hint}" for value, hint in hints.items() if abs(found - value) < 0.012), ".")
        return Finding(
            "impact",
            f"The restitution at the wall {self.name} acts as {number_text(found, digits)}, not the stated "
            f"{number_text(stated, digits)} (first at t = {amount(self.setup, TIME, time)}){hint}",
        )


def _exact_motion(setup: Setup, t: Array, state: Array) -> Array | None:
    try:
        return run(setup, t[-1], t0=t[0], state=state).at(t).T
    except MechsymError:
        # A logged state may lie inside a wall, where the exact motion cannot start.
        return None


def _departures(setup: Setup, flights: Flights, contact: Contact, states: Array) -> Iterator[Finding]:
    """Follows the exact motion through the first and the longest contacts, and a little beyond."""
    log, ends = flights.log, stretches(contact.touched)
    longest = np.argsort(ends[:, 0] - ends[:, 1], kind="stable")[:_MOST_COMPARED]
    judged = (
        np.flatnonzero(log.observed[: log.positions])
        if log.observed[: log.positions].any()
        else np.flatnonzero(log.observed)
    )
    for first, last in ends[np.union1d(np.arange(len(ends))[:_MOST_COMPARED], longest)]:
        rows = slice(first, min(last + 12, first + _LONGEST_COMPARED))
        t = log.t[rows]
        if (exact := _exact_motion(setup, t, states[:, first])) is None:
            continue
        rates = np.nan_to_num(np.abs(flights.physics.flow().rate(t, exact)))
        span = float(np.diff(t).max())
        drift = rates[judged].max() + np.ptp(t) * rates[log.positions :].max() * (judged[0] < log.positions)
        allowed = 3 * span * drift + 0.01 * log.scale[judged].max() + 6 * log.noise[judged].max()
        distances = np.abs(log.y[:, rows] - exact)[judged]
        if np.quantile(distances.max(axis=0), 0.75) > allowed:
            index, row = np.unravel_index(distances.argmax(), distances.shape)
            name = setup.model.state[judged[index]]
            found, expected = (
                amount(setup, name, y.item(judged[index], row)) for y in (log.y[:, rows], exact)
            )
            yield Finding(
                contact.kind,
                f"The log leaves the stated motion {contact.words}, from t = {amount(setup, TIME, t[0])}: at "
                f"t = {amount(setup, TIME, t[row])}, {name} is {found} and should be {expected}.",
            )
