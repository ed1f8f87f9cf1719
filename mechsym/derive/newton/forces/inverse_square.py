"""Newton's and Coulomb's laws: from a fixed centre, from one body, or between every pair."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from sympy import Expr

from mechsym.derive.newton.forces.kind import Kind, Target, charged, every_body
from mechsym.derive.newton.parts import Anchor, Body, Load, called
from mechsym.derive.newton.vectors import Vec
from mechsym.model.scene import Marker
from mechsym.notation.dimension import CHARGE, FORCE, LENGTH, MASS, Dimension


def _sources(
    on: Target, key: str, dimension: Dimension, points: Callable[[Body], list[tuple[Expr, Vec]]]
) -> Iterator[tuple[Anchor, Expr]]:
    """Each source with its mass or charge, which a fixed centre gives under `key`."""
    table, world = on.table, on.world
    table.needs("centre", key)
    if table.one_of(("by", key)) == key:
        centre = world.anchor(table, "centre")
        if centre.body:
            raise table.refusal(
                f'a centre is a fixed point. For a body write by = "{centre.body}".', "centre"
            )
        world.drawn.append(Marker("centre", world.flat(centre.position)))
        yield centre, on.scalar(key, dimension)
        return
    others = on.earlier
    if "by" in table:
        with table.reading("by") as name:
            others = [world.body(name)]
    elif len(world.bodies) == 1 or isinstance(table.entries.get("on"), str):
        raise table.refusal(f"one body needs a source: the {key} of a fixed centre, or by for another body.")
    else:
        table.needs("along", "by")
    for other in others:
        yield from ((Anchor(place, other.name), strength) for strength, place in points(other))


def _central(on: Target, source: Anchor, strength: Expr, attractive: bool, name: str, stem: str) -> Load:
    direction, distance = on.line_from(source)
    outward = -strength if attractive else strength
    if source.body and len(on.world.bodies) > 2:
        name, stem = f"{name} of {source.body}", f"F_{on.world.numbers[source.body]}on"
    end = called(source.body) if source.body else "the centre"
    return on.load(
        name,
        stem,
        direction * (outward / distance**2),
        (f"acts toward {end}" if attractive else f"is counted positive away from {end}",),
        size=strength / distance**2,
        potential=None if on.world.moves(strength) else outward / distance,
        source=source,
    )


def _gravitation(on: Target) -> Iterator[Load]:
    constant = on.scalar("gravitation", FORCE * LENGTH**2 / MASS**2)
    pairs = list(product(_sources(on, "mass", MASS, lambda body: body.point_masses), on.body.point_masses))
    is_split = len({source.body for (source, _), _ in pairs}) < len(pairs)
    for number, ((source, mass), (own, place)) in enumerate(pairs, 1):
        name = f"gravitational force {number}" if is_split else "gravitational force"
        yield _central(replace(on, part=place), source, constant * mass * own, True, name, "F_g")


def _coulomb(on: Target) -> Iterator[Load]:
    constant = on.scalar("coulomb", FORCE * LENGTH**2 / CHARGE**2)
    for source, charge in _sources(
        on, "charge", CHARGE, lambda body: [(Target(on.table, body, on.world).charge, body.position)]
    ):
        yield _central(on, source, constant * charge * on.charge, False, "Coulomb force", "F_C")


GRAVITATION = Kind(("mass", "centre", "by", "along"), _gravitation, every_body)
COULOMB = Kind(("charge", "centre", "by", "along"), _coulomb, charged)
