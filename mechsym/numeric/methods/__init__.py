"""The stepping methods. A new one is a file like heun.py, and its name in the list below."""

from collections.abc import Mapping
from types import MappingProxyType

from mechsym.errors import MechsymError, suggestion
from mechsym.numeric.methods import (
    average_velocity,
    bulirsch_stoer,
    dop853,
    explicit_euler,
    heun,
    implicit_euler,
    implicit_midpoint,
    midpoint,
    position_first_euler,
    position_verlet,
    rk4,
    semi_implicit_euler,
    velocity_verlet,
    yoshida4,
)
from mechsym.numeric.methods.method import Flow, Method

__all__ = ["DEFAULT", "METHODS", "Flow", "Method", "method_named"]

_MODULES = (
    explicit_euler,
    semi_implicit_euler,
    position_first_euler,
    average_velocity,
    midpoint,
    heun,
    rk4,
    velocity_verlet,
    position_verlet,
    yoshida4,
    implicit_euler,
    implicit_midpoint,
    dop853,
    bulirsch_stoer,
)

METHODS: Mapping[str, Method] = MappingProxyType({module.METHOD.name: module.METHOD for module in _MODULES})
DEFAULT = bulirsch_stoer.METHOD

_SPELLINGS = {name: method for method in METHODS.values() for name in (method.name, *method.aliases)}


def method_named(name: str | Method | None) -> Method:
    if name is None or isinstance(name, Method):
        return name or DEFAULT
    spelling = "-".join(str(name).lower().replace("_", " ").split())
    if spelling not in _SPELLINGS:
        raise MechsymError(f"There is no method called {name!r}. {suggestion(spelling, METHODS)}")
    return _SPELLINGS[spelling]
