"""What there is to draw of a system: its own scene or a schematic one, with its walls."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import sympy
from matplotlib.axes import Axes
from sympy import Expr, Symbol

from mechsym.model.model import Wall
from mechsym.model.scene import Body, Scene, Surface
from mechsym.model.setup import Setup
from mechsym.notation.dimension import LENGTH
from mechsym.notation.symbols import TIME, symbol
from mechsym.plots import schematic
from mechsym.plots.curves import Plotted, axis_label, shared_label, typeset
from mechsym.plots.scene import MARKS, Frame, Values, moving_vectors, numeric_vectors
from mechsym.plots.strings import strings, strung
from mechsym.plots.track import Track, ranges

_FAR = 100
"""A centre of force this many times the size of the motion away is left out of the picture."""
_MOST_NAMED = 10
_MOST_PUSHED = 6
"""Bodies whose forces are still drawn."""


class Stage:
    """`reach`, how far the coordinates go, sets the spacing in a schematic scene."""

    def __init__(self, setup: Setup, reach: float = 1.0, scene: Scene | None = None) -> None:
        self.setup = setup
        own = scene or setup.model.scene or schematic.to_scale(setup)
        self.is_to_scale = own is not None
        scene = own or schematic.diagram(setup, reach)
        # A mass that cancels needs no value, but then its weight has no size.
        known = (arrow for arrow in scene.arrows if not setup.missing(*self._written_out(arrow.vector)))
        arrows = [arrow for arrow in known if not arrow.torque and len(scene.bodies) <= _MOST_PUSHED]
        self.scene = replace(scene, arrows=tuple(arrows), surfaces=scene.surfaces or _walls(setup, scene))
        used = {
            name for vector in moving_vectors(self.scene) for part in vector for name in part.free_symbols
        }
        varying = {*setup.model.variables, *setup.model.outputs}
        self._names = list(dict.fromkeys([TIME, *setup.model.state, *sorted(used & varying, key=str)]))
        self.formulas = self._written_out(self._names)
        """What `values` must be told."""
        setup.require("A picture", *self.formulas, *(used - varying))

    @staticmethod
    def for_track(track: Track) -> Stage:
        setup = track.setup
        if setup.model.scene:
            return Stage(setup, scene=_hung(track, setup.model.scene))
        beads = set(schematic.coordinates_of(setup)) - set(schematic.angles_of(setup))
        reach = float(np.ptp(track.rows(sorted(beads, key=str))[1])) if beads else 0.0
        return Stage(setup, reach or 1.0)

    def _written_out(self, formulas: Sequence[Expr]) -> list[Expr]:
        outputs = {name: output.expr for name, output in self.setup.model.outputs.items()}
        return [sympy.S(formula).xreplace(outputs) for formula in formulas]

    def values(self, table: np.ndarray, setup: Setup | None = None) -> Values:
        """From one row of `formulas`, or many; with the parameters of `setup` if they have changed."""
        return {**(setup or self.setup).floats, **dict(zip(self._names, table.T, strict=True))}

    @cached_property
    def movers(self) -> list[Body]:
        state = self.setup.model.state
        moving = [b for b in self.scene.bodies if any(p.has(TIME, *state) for p in self.position(b))]
        return moving or list(self.scene.bodies)

    def position(self, body: Body) -> list[Expr]:
        return self._written_out(body.position)

    @cached_property
    def positions(self) -> list[Expr]:
        """Of the movers, one after another."""
        return [part for body in self.movers for part in self.position(body)]

    def paths(self, track: Track) -> tuple[np.ndarray, list[np.ndarray]]:
        """Times, and the points that each of the movers passes through."""
        t, table = track.curve(self.positions)
        return t, np.split(table, len(self.movers), axis=1)

    def frame(self, values: Values, paths: Sequence[np.ndarray] = ()) -> Frame:
        """Round the motion, and round the whole of any screen that it wraps on."""
        limits = numeric_vectors([(edge,) for _, edge in self.edges])(values)
        states = [
            values,
            *({**values, name: at[0]} for (name, _), at in zip(self.edges, limits, strict=True)),
        ]
        margin = 0.2 if self.scene.arrows else 0.1
        near = replace(self.scene, markers=tuple(m for m in self.scene.markers if m.kind != "centre"))
        frames = [
            Frame.around(scene, state, *paths, margin=margin)
            for scene in (near, self.scene)
            for state in states
        ]
        tight, whole = Frame.joining(frames[: len(states)]), Frame.joining(frames)
        return tight if whole.size > _FAR * tight.size else whole

    @cached_property
    def edges(self) -> list[tuple[Symbol, Expr]]:
        """Each coordinate that wraps round, with the value at which it does."""
        model = self.setup.model
        sides = [(reset.condition.lhs, reset.condition.rhs, reset.assignments) for reset in model.resets]
        return [
            (name, edge)
            for name, edge, changed in sides
            if name in model.positions and name in changed and not edge.free_symbols & model.variables
        ]

    @property
    def needs_graph(self) -> bool:
        """Whether the scene by itself says little: it is a schematic, or all on one line."""
        return not (self.is_to_scale and (len(self.labels) == 3 or all(self.labels)))

    @cached_property
    def unit(self) -> str:
        if self.setup.model.scene:
            return str(LENGTH) if self.setup.dimensions else ""
        lengths = set(schematic.coordinates_of(self.setup)) - set(schematic.angles_of(self.setup))
        return Plotted.named(self.setup, min(map(str, lengths))).unit if lengths else ""

    @cached_property
    def labels(self) -> list[str]:
        """For each direction: the coordinates that lie along it, or else its letter. Empty if nothing moves so."""
        labels = []
        for letter, parts in zip("xyz", zip(*map(self.position, self.movers), strict=True), strict=False):
            moving = [part for part in dict.fromkeys(parts) if part.free_symbols]
            plain = [Plotted.named(self.setup, p.name) for p in moving if p in self.setup.model.state]
            if plain and (len(plain) == len(moving) or not self.is_to_scale):
                labels.append(shared_label(plain))
            else:
                labels.append(axis_label(symbol(letter), self.unit) if moving and self.is_to_scale else "")
        return labels

    @property
    def captions(self) -> list[str]:
        """In a schematic scene of several coordinates, the name of the one that each body stands for."""
        is_needed = not self.is_to_scale and 1 < len(self.scene.bodies) <= _MOST_NAMED
        return [typeset(symbol(body.name)) for body in self.scene.bodies] if is_needed else []

    def clock(self, t: float, span: float) -> str:
        """With as many decimals as `span` calls for, so that the figures keep their places."""
        power = math.floor(math.log10(span or 1))
        digits = f"{t:.{max(2 - power, 0)}f}" if -3 <= power <= 5 else f"{t:.2e}"
        return f"t = {digits}" + " s" * bool(self.setup.dimensions)

    def mark(self, ax: Axes) -> None:
        """The pivots, centres and targets that stay put, on a plot of paths."""
        paths = Frame(*np.reshape(ax.dataLim.extents, (2, 2)))
        for marker in self.scene.markers:
            if len(marker.position) == 2 and not sympy.Tuple(*marker.position).has(*self._names):
                point = numeric_vectors([marker.position])(self.setup.floats)[0]
                if ranges(np.array([point, paths.low])).max() < _FAR * paths.size:
                    ax.plot(*point, **MARKS[marker.kind], linestyle="none")


def _hung(track: Track, scene: Scene) -> Scene:
    """Bodies on one vertical line go side by side under their pulleys, which leaves their heights true."""
    setup = track.setup
    if any(body.position[0] != 0 for body in scene.bodies) or not any(strings(setup, scene)):
        return scene
    heights = track.rows(setup.model.positions)[1]
    start = {**setup.floats, **dict(zip(setup.model.positions, heights[0], strict=True))}
    return strung(setup, scene, start, 1.2 * float(np.ptp(heights)) or 1.0)


def _walls(setup: Setup, scene: Scene) -> tuple[Surface, ...]:
    found = (_wall_line(setup, wall, body) for wall in setup.model.walls for body in scene.bodies)
    return tuple(dict.fromkeys(surface for surface in found if surface))


def _wall_line(setup: Setup, wall: Wall, body: Body) -> Surface | None:
    """A fixed wall in the plane, if its gap is linear in one of the body's own two coordinates."""
    used = wall.gap.free_symbols & setup.model.variables
    if len(body.position) != 2 or not used <= set(body.position) or (body.size and body.shape == "box"):
        return None
    along = sympy.Dummy("along", real=True)
    for index in (1, 0):
        name, other = body.position[index], body.position[1 - index]
        if name in used and not (slope := wall.gap.diff(name)).has(*used):
            edge = -wall.gap.xreplace({name: 0, **({other: along} if other in used else {})}) / slope
            # The gap is that of the centre, and a ball of known size touches with its rim.
            edge -= sympy.sign(slope) * (body.size[0] if body.size and body.shape != "rod" else 0)
            edge = sympy.Piecewise((edge, wall.active), (sympy.nan, True))
            return Surface("curve", (along,), (along, edge) if index else (edge, along))
    return None
