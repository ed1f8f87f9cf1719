"""What holds a body. A new kind of support is one file here, and one line in SUPPORTS."""

from mechsym.derive.newton.parts import Attitude, Support
from mechsym.derive.newton.supports import free, ground, hinge, incline, rod, track
from mechsym.derive.newton.supports.kind import Kind, Seat
from mechsym.derive.newton.table import Table, listed
from mechsym.derive.newton.world import World

SUPPORTS: dict[str, Kind] = {
    "incline": incline.INCLINE,
    "rod": rod.ROD,
    "hinge": hinge.HINGE,
    "curve": track.CURVE,
    "surface": track.SURFACE,
    "ground": ground.GROUND,
}


def _kind(on: Table) -> Kind:
    return SUPPORTS[on.kind({name: kind.keys for name, kind in SUPPORTS.items()})]


def dimensions_of(body: Table) -> int:
    """How many dimensions the body's place needs; 0 if any number will do."""
    if "on" in body:
        return _kind(body.table("on")).dimensions(body.table("on"))
    key = "position" if "position" in body else "coordinates"
    return len(listed(body.entries.get(key, [])))


def read_support(body: Table, name: str, attitude: Attitude | None, world: World) -> Support:
    body.needs("origin", "position")
    if body.one_of(("on", "position")) == "position":
        return free.placed(body, world)
    if body.one_of(("on", "coordinates")) == "on":
        return _kind(body.table("on")).read(body.table("on"), Seat(body, name, attitude), world)
    return free.free(body, name, world)
