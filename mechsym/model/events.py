"""Walls, resets, wrap-around and speed caps as the user states them. `active` is a condition on parameters."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Impact:
    wall: Any
    restitution: Any
    active: Any = None


@dataclass(frozen=True)
class Jump:
    when: Any
    assignments: dict[str, Any]
    active: Any = None


@dataclass(frozen=True)
class Wrap:
    coordinate: Any
    low: Any
    high: Any
    active: Any = None


@dataclass(frozen=True)
class Cap:
    speed: Any
    limit: Any
    active: Any = None


type Event = Impact | Jump | Wrap | Cap
