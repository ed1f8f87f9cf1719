"""A curve y = f(x) or a surface z = h(x, y) that holds the body from both sides, as a wire holds a bead."""

from functools import partial

from mechsym.derive.newton.parts import Contact, Support
from mechsym.derive.newton.supports.graph import LAUNCH_KEYS, Graph, read_height, start_speeds
from mechsym.derive.newton.supports.kind import CONTACT_KEYS, Kind, Seat, read_friction
from mechsym.derive.newton.table import Table
from mechsym.derive.newton.vectors import Vec
from mechsym.derive.newton.world import SPACES, World
from mechsym.model.model import KINKS
from mechsym.model.steps import step
from mechsym.notation.dimension import LENGTH
from mechsym.notation.symbols import dot, equation


def _read(key: str, names_key: str, usual: str, on: Table, seat: Seat, world: World) -> Support:
    if world.dimensions != len(usual) + 1:
        raise on.refusal(
            f"a {key} lies {SPACES[len(usual) + 1]}, but the motion is {SPACES[world.dimensions]}."
        )
    level = world.new_coordinates(on, names_key, seat.body, usual, LENGTH)
    graph = Graph(level, read_height(on, key, level, world), seat.body, world)
    if any(kink.has(*level) for kink in graph.height.atoms(*KINKS)):
        raise on.refusal("a held body cannot pass a corner. Use ground, which it may strike and leave.", key)
    height = world.add_output(
        "xyz"[len(level)], "height", graph.height, LENGTH, f"It stays on the {key}.", seat.body
    )
    rising = equation(dot(dot(height)), world.rate(world.rate(graph.height)))
    label = world.label("N", seat.body, on, "normal")
    normal = Contact("normal force", label, graph.normal, f"is counted positive out of the top of the {key}")
    rubbing = read_friction(on, seat, world, normal, graph.tangents, two_sided=True)
    return Support(
        Vec(*level) + world.up * graph.height,
        (f"is held on the {key} ", equation(height, graph.height)),
        (*graph.tangents, graph.normal),
        (normal, *(contact for friction in rubbing for contact in friction.along)),
        rubbing=rubbing,
        start=start_speeds(level, graph.launch(on, world)),
        shorthand=(*graph.shorthand, step("Differentiate its height twice.", show=[rising])),
        brief_acceleration=Vec(*(dot(dot(name)) for name in (*level, height))),
        drawn=(graph.drawn(bool(rubbing)),),
    )


_KEYS = (*CONTACT_KEYS, *LAUNCH_KEYS)
CURVE = Kind(("coordinate", *_KEYS), partial(_read, "curve", "coordinate", "x"), lambda on: 2)
SURFACE = Kind(("coordinates", *_KEYS), partial(_read, "surface", "coordinates", "xy"), lambda on: 3)
