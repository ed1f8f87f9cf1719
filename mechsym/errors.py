"""Every refusal is one of these."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any


class MechsymError(Exception):
    """A refusal. Its message says what was received, what was expected and what to try."""


class NoClosedForm(MechsymError):
    """No rule gives the motion as a formula. `known` holds what could be found instead."""

    def __init__(self, reason: str, known: Sequence[Any] = ()) -> None:
        super().__init__(reason, known)
        self.reason = reason
        self.known = tuple(known)

    def __str__(self) -> str:
        if not self.known:
            return self.reason
        facts = (f"  {line}" for fact in self.known for line in str(fact).splitlines())
        return "\n".join([self.reason, "What is known instead:", *facts])


class NoEvent(MechsymError):
    """The motion never meets the condition."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is likeliest a slip for: two letters swapped, or else the most alike."""
    folded = {candidate.lower().replace("_", ""): candidate for candidate in sorted(known)}
    typed = name.lower().replace("_", "")
    shuffled = [candidate for candidate in folded if sorted(candidate) == sorted(typed)]
    alike = get_close_matches(typed, shuffled or folded, n=1, cutoff=0 if shuffled else 0.5)
    return folded[alike[0]] if alike else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence for the end of a message: the nearest known name, or else the known names."""
    names = sorted(known)
    if guess := nearest(name, names):
        return f"Did you mean {guess}?"
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
