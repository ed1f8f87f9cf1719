"""The PROBLEM argument and the --set option, which the commands share."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

import click

import mechsym
from mechsym import shelf
from mechsym.errors import MechsymError
lazy from mechsym.front.system import System
lazy from mechsym.model.binding import by_name
lazy from mechsym.problem import located

settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="""A parameter or start value, such as g=9.81 or "y'=3 m/s". May be repeated.""",
)


def assignments(settings: Iterable[str], option: str) -> dict[str, str]:
    pairs = {}
    for setting in settings:
        name, sign, value = setting.partition("=")
        if not sign:
            raise MechsymError(f"{option} takes NAME=VALUE, not {setting}.")
        pairs[name.strip()] = value.strip()
    return pairs


def load_problem(text: str, settings: Iterable[str] = ()) -> System:
    typed = any(mark in text for mark in "='") and not (os.path.exists(text) or text.endswith(".toml"))
    system = _typed(list(filter(str.strip, text.split(";")))) if typed else mechsym.load(text)
    values = by_name(assignments(settings, "--set"))
    state = {name.name for name in system.problem.statement.model.state}
    system = system.given({name: value for name, value in values.items() if name not in state})
    system = system.starting({name: value for name, value in values.items() if name in state})
    with nullcontext() if typed or values else located(shelf.locate(text)):
        _ = system.setup
    return system


def _typed(equations: list[str]) -> System:
    sides = [equation.partition("=") for equation in equations]
    energies: dict[str, Any] = {name.strip(): formula for name, _, formula in sides}
    are_energies = energies.keys() in ({"L"}, {"T", "U"}) and len(energies) == len(equations)
    if are_energies and not any("''" in equation for equation in equations):
        return mechsym.lagrange(**energies)
    return mechsym.equations(*equations)


def protect_inputs(output: str | os.PathLike[str], *inputs: str) -> None:
    for source in inputs:
        if os.path.exists(output) and os.path.exists(source) and os.path.samefile(output, source):
            raise MechsymError(f"{output} is also an input, and would be overwritten. Choose another name.")
