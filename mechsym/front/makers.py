"""The ways to state a system. A formula is text or a SymPy object."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from mechsym import problem, shelf
from mechsym.derive.equations import equations_model
from mechsym.front.system import System
from mechsym.model.model import Model
from mechsym.model.problem import Problem
from mechsym.model.setup import Statement
lazy from mechsym.derive.hamilton import hamilton_model
lazy from mechsym.derive.lagrange import lagrange_model
lazy from mechsym.derive.newton import newton_model


def _system(model: Model) -> System:
    return System(Problem(Statement(model)))


def equations(*equations: Any) -> System:
    """From equations of motion, first or second order: equations("m x'' = -k x")."""
    listed = equations[0] if len(equations) == 1 and isinstance(equations[0], list | tuple) else equations
    return _system(equations_model(listed))


def lagrange(
    T: Any = None,
    U: Any = None,
    *,
    L: Any = None,
    dissipation: Any = None,
    forces: Mapping[Any, Any] | None = None,
    constraints: Sequence[Any] = (),
    coords: Sequence[Any] | None = None,
) -> System:
    """From T and U, or L. `dissipation` is Rayleigh's function; `forces` maps coordinates to generalised forces."""
    return _system(
        lagrange_model(
            T=T, U=U, L=L, dissipation=dissipation, forces=forces, constraints=constraints, coords=coords
        )
    )


def hamilton(H: Any, coords: Mapping[Any, Any]) -> System:
    """From a Hamiltonian; `coords` maps each coordinate to its momentum."""
    return _system(hamilton_model(H, coords))


def newton(**vocabulary: Any) -> System:
    """From bodies, forces, torques and supports, in the vocabulary of problem files."""
    return _system(newton_model(**vocabulary))


def load(name_or_path: str | os.PathLike[str]) -> System:
    """A catalogue entry by its name, or a TOML problem file."""
    return System(problem.read_problem(shelf.locate(name_or_path)))


def catalogue() -> dict[str, str]:
    """The name and title of each problem that comes with mechsym."""
    return shelf.titles()
