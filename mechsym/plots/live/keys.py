"""The keys that a problem binds to its parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Symbol

from mechsym.errors import MechsymError, suggestion
from mechsym.model.problem import Control
from mechsym.model.reading import likely_dimension
from mechsym.model.setup import Setup
from mechsym.notation import parse
from mechsym.notation.printing import text
from mechsym.numeric.options import number


def parameter_named(setup: Setup, source: str, user: str) -> Symbol:
    name = parse.name(source)
    if name not in setup.values:
        known = map(str, setup.values.keys() - setup.labels)
        raise MechsymError(
            f"{user} needs a parameter with a value, and {name} is not one. {suggestion(name.name, known)}"
        )
    return name


def key_name(key: str | None) -> str:
    """One name for a key, whatever is held with it."""
    last = (key or "").rpartition("+")[2] or (key or "")[-1:]
    return "space" if last == " " else last.lower()


class Binding(NamedTuple):
    key: str
    parameter: Symbol
    value: float
    control: Control

    def __str__(self) -> str:
        return f"{text(self.parameter)} = {self.control.value}"


class Keys:
    def __init__(self, setup: Setup, controls: Sequence[Control]) -> None:
        self.bindings = []
        for control in controls:
            name = parameter_named(setup, control.parameter, f"The key {control.key}")
            value = number(setup, control.value, likely_dimension(setup, name), name.name)
            self.bindings.append(Binding(key_name(control.key), name, value, control))
        self._down: list[str] = []
        self._switched: set[str] = set()

    def __contains__(self, key: str) -> bool:
        return any(binding.key == key for binding in self.bindings)

    def press(self, key: str) -> None:
        # A key that is held down repeats its press.
        if key not in self._down:
            self._down.append(key)
            self._switched ^= {key}

    def release(self, key: str) -> None:
        self._down = [other for other in self._down if other != key]

    @property
    def acting(self) -> dict[Symbol, Binding]:
        """What the keys set just now. A held key beats a switch, and the latest held key wins."""
        switches = [b for b in self.bindings if b.control.toggle and b.key in self._switched]
        held = [b for key in self._down for b in self.bindings if b.key == key and not b.control.toggle]
        return {binding.parameter: binding for binding in (*switches, *held)}

    def __str__(self) -> str:
        return "   ".join(f"{each.key}: {each}{' on/off' * each.control.toggle}" for each in self.bindings)
