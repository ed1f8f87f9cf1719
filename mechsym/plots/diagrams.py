"""The two pictures of a textbook problem, drawn from the model's own bodies and forces."""

from collections.abc import Iterator, Sequence

import numpy as np
import sympy
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from sympy import Expr, Symbol

from mechsym.derive.algebra import tidy
from mechsym.derive.newton.parts import called
from mechsym.errors import MechsymError
from mechsym.model.scene import Arrow, Body, Scene, Vector
from mechsym.model.setup import Setup
from mechsym.model.traversal import formulas_in
from mechsym.notation.symbols import TIME, symbol
from mechsym.numeric.simulate import Run
from mechsym.plots import outlines
from mechsym.plots.annotation import TEXT_POINTS, Annotator
from mechsym.plots.scene import (
    BODY,
    FORCE,
    INK,
    PULLEY,
    Frame,
    SceneView,
    Values,
    arrow,
    numeric_vectors,
    on_page,
)
from mechsym.plots.strings import strings, strung

_VELOCITY = "#2166ac"
_PATH_SHOWN = 0.4
"""The part of the motion that the set-up hints at. The rest is for the student to find."""
_BODY = 0.045
"""The radius of a body of no stated size, as a part of the frame."""
_LONGEST_LABEL = 8
_MOST_LABELLED = 6


def _scene(setup: Setup) -> Scene:
    if setup.model.scene is None:
        raise MechsymError(
            "A diagram needs bodies and forces: state the system with ms.newton or a problem file."
        )
    return setup.model.scene


def symbols_drawn(setup: Setup) -> list[Symbol]:
    scene = _scene(setup)
    own = {parameter for surface in scene.surfaces for parameter in surface.parameters}
    return sorted({name for formula in formulas_in(scene) for name in formula.free_symbols} - own, key=str)


def scene_values(setup: Setup, motion: Run, times: np.ndarray) -> dict[Symbol, np.ndarray]:
    """A value for every symbol in the scene and the state, at each of the times."""
    model = setup.model
    names = [
        name for name in dict.fromkeys([*symbols_drawn(setup), *model.state]) if name not in setup.values
    ]
    table = motion.at(times, [model.outputs[name].expr if name in model.outputs else name for name in names])
    return {**setup.floats, **dict(zip(names, table.T, strict=True))}


def _at(setup: Setup, motion: Run, time: float) -> Values:
    return {name: np.ravel(value)[0] for name, value in scene_values(setup, motion, np.array([time])).items()}


def _text_height(ax: Axes, extent: np.ndarray) -> float:
    """In the units of axes that will show `extent` and some labels round it."""
    box = np.array(ax.get_position(original=True).size) * ax.figure.bbox.size / ax.figure.dpi * 72
    return TEXT_POINTS * float(np.max(extent / (box - 25)))


def set_up(ax: Axes, setup: Setup, motion: Run) -> None:
    """The scene at its start, with masses, lengths, angles, coordinates, launch velocities and g."""
    scene = _scene(setup)
    start = _at(setup, motion, 0.0)
    bodies, is_tied = scene.bodies, any(strings(setup, scene))
    has_size = any(body.size for body in bodies)
    shown = 0 if has_size or is_tied else 1 if scene.surfaces else _PATH_SHOWN
    early = scene_values(setup, motion, np.linspace(0, shown * motion.t[-1], 200))
    distances = [] if is_tied else list(_distances(setup, scene, start))
    margin = 0.9 if has_size and scene.surfaces else 0.2
    frame = Frame.around(scene, early, *(np.array(d[:2]) for d in distances), margin=margin)
    radius = _BODY * frame.size
    if is_tied:
        radius *= 2
        scene = strung(setup, scene, start, 7 * radius, lift=radius)
        frame = _up_to_the_pulleys(scene, start, 4 * radius)
    view = SceneView(ax, scene, start, frame, body_size=radius / frame.size, apart=True)
    free = [] if scene.surfaces or scene.links else [body.position for body in bodies]
    paths = [np.atleast_2d(on_page(path)) for path in numeric_vectors(free)(early)]
    drawn = np.vstack([*view.outlines(), *paths, *(np.array(d[:2]) for d in distances)])
    extent = np.maximum(np.nanmax(drawn, axis=0) - np.nanmin(drawn, axis=0), frame.size / 2)
    notes = Annotator(ax, _text_height(ax, extent))
    for outline in view.outlines():
        notes.occupy(outline)
    for path in paths:
        notes.line(path, dashed=True)
    _mark_supports(notes, view, setup, start)
    for distance in distances:
        notes.distance(*distance, clear=view.radius)
    for body, centre in zip(bodies if len(bodies) <= _MOST_LABELLED else (), view.centres, strict=False):
        if not body.part_of:
            _mark_velocity(notes, setup, body, centre, start)
            _mark_applied(notes, view, setup, body, centre, start)
        if body.mass.free_symbols and body.name not in view.wholes:
            notes.label(body.mass, centre, clear=0 if body.size else 1.3 * view.radius)
    _mark_coordinates(notes, view, setup, start)
    _mark_gravity(notes, scene)
    notes.finish()


def _up_to_the_pulleys(scene: Scene, values: Values, spare: float) -> Frame:
    """A surface ends where the frame does, and must not go on past its pulley."""
    frame = Frame.around(scene, values, margin=0)
    low, high = frame.low - spare, frame.high + spare
    for pulley in (body for body in scene.bodies if body.name == PULLEY and scene.surfaces):
        across = _number(pulley.position, values)[0]
        if np.isclose(across, [frame.low[0], frame.high[0]], atol=spare).any():
            (low if across < (low[0] + high[0]) / 2 else high)[0] = across
    return Frame(low, high)


def _distances(setup: Setup, scene: Scene, values: Values) -> Iterator[tuple[np.ndarray, np.ndarray, Expr]]:
    """How far a free body starts from a centre of force, or above the height 0, if one symbol says it."""
    body = scene.bodies[0]
    if scene.surfaces or scene.links or len(body.position) != 2:
        return
    place = [part.xreplace(setup.start) for part in body.position]
    centres = [marker.position for marker in scene.markers if marker.kind == "centre"]
    falls = any(arrow.name == "weight" for arrow in scene.arrows)
    for origin in centres or [(body.position[0], sympy.S.Zero)] * falls:
        gap = _named_size(setup, [a - b.xreplace(setup.start) for a, b in zip(place, origin, strict=True)])
        ends = _number(origin, values), _number(body.position, values)
        if gap is not None and not np.array_equal(*ends):
            yield *ends, gap


def _named_size(setup: Setup, vector: Sequence[Expr]) -> Symbol | None:
    squared = tidy(sympy.Add(*(part**2 for part in vector)))
    is_named = squared.is_Pow and squared.exp == 2 and squared.base.is_Symbol
    return squared.base if is_named and squared.base not in setup.labels | setup.model.variables else None


def _mark_slant(
    notes: Annotator, vector: Sequence[Expr], size: Expr, tail: np.ndarray, direction: np.ndarray
) -> None:
    if len(vector) == 2 and (across := vector[0] / size).func == sympy.cos:
        notes.angle(tail, 0, outlines.bearing(direction), across.args[0])


def _mark_applied(
    notes: Annotator, view: SceneView, setup: Setup, body: Body, centre: np.ndarray, values: Values
) -> None:
    """The pushes and pulls whose size the problem gives. The other forces are for the student to find."""
    for load in (load for load in _scene(setup).arrows if load.body == body.name and not load.torque):
        is_given = load.name == "thrust" and load.label in setup.model.parameters
        size = load.label if is_given else _named_size(setup, load.vector)
        direction = outlines.unit(np.nan_to_num(_number(load.vector, values)))
        if size in setup.model.all_parameters and load.name != "weight" and direction.any():
            tail = centre + _number(load.point, values) - _number(body.position, values)
            notes.arrow(tail, tail + (view.radius + 4 * notes.unit) * direction, size, FORCE)
            if not sympy.Tuple(*load.vector).has(*setup.model.variables):
                _mark_slant(notes, load.vector, size, tail, direction)


def _number(vector: Vector, values: Values) -> np.ndarray:
    return on_page(numeric_vectors([vector])(values)[0])


def _mark_supports(notes: Annotator, view: SceneView, setup: Setup, values: Values) -> None:
    for surface, line in zip(view.scene.surfaces, view.surface_lines, strict=True):
        if surface.angle is not None and surface.angle.free_symbols and np.isfinite(line).all():
            foot, top = sorted((line[0], line[-1]), key=lambda point: point[1])
            level = np.pi * (top[0] < foot[0])
            notes.angle(foot, level, outlines.bearing(top - foot), surface.angle)
    for link in view.scene.links[:_MOST_LABELLED]:
        start, end = (_number(point, values) for point in link.ends)
        if link.label is not None:
            notes.label(link.label, (start + end) / 2, clear=0.7 * view.radius * (link.kind != "rod"))
        along = [b - a for a, b in zip(*link.ends, strict=True)]
        angles = [name for name in setup.model.positions if any(part.has(name) for part in along)]
        if link.kind == "rod" and len(angles) == 1 and len(along) == 2:
            zero = outlines.bearing(_number(tuple(along), {**values, angles[0]: 0.0}))
            turned = (outlines.bearing(end - start) - zero + np.pi) % (2 * np.pi) - np.pi
            if abs(turned) > 0.05:
                notes.angle(start, zero, zero + turned, angles[0])


def _mark_velocity(notes: Annotator, setup: Setup, body: Body, centre: np.ndarray, values: Values) -> None:
    velocity = tuple(setup.model.derivative(part) for part in body.position)
    if not {name for part in velocity for name in part.free_symbols} <= values.keys() | {TIME}:
        return
    direction = outlines.unit(_number(velocity, {TIME: 0.0, **values}))
    if not direction.any():
        return
    launch = [part.xreplace({**setup.start, TIME: 0}) for part in velocity]
    speed = _named_size(setup, launch)
    notes.arrow(centre, centre + 4.5 * notes.unit * direction, speed or symbol("v"), _VELOCITY)
    if speed is not None and not _scene(setup).surfaces:
        _mark_slant(notes, launch, speed, centre, direction)


def _mark_coordinates(notes: Annotator, view: SceneView, setup: Setup, values: Values) -> None:
    """Arrows for the directions in which the straight coordinates grow."""
    bodies = _scene(setup).bodies
    marked: set[Symbol] = set()
    for body, centre, patch in zip(bodies[:_MOST_LABELLED], view.centres, view.bodies, strict=False):
        straight = _straight(setup, body, values)
        if len(straight) == 1 and not straight.keys() <= marked:
            [(name, along)] = straight.items()
            marked.add(name)
            reach = np.linalg.norm(patch.get_xy() - centre, axis=1).max()
            notes.arrow_beside(centre, reach, along, name)
    body = bodies[0]
    if not marked and not any(link.kind == "rod" for link in view.scene.links):
        cartesian = zip(body.position, np.eye(len(body.position)), strict=True)
        corner = notes.lower_left() - 2.2 * notes.unit * np.array([1.6, 0])
        for (name, axis), letter in zip(cartesian, "xyz", strict=False):
            label = name if name.is_Symbol and len(view.scene.bodies) == 1 else symbol(letter)
            notes.arrow(corner, corner + 2 * notes.unit * on_page(axis), label, weight=0.7)


def _straight(setup: Setup, body: Body, values: Values) -> dict[Symbol, np.ndarray]:
    directions = {name: tuple(part.diff(name) for part in body.position) for name in setup.model.positions}
    return {
        name: outlines.unit(_number(along, values))
        for name, along in directions.items()
        if any(along) and not any(part.has(*setup.model.positions) for part in along)
    }


def _mark_gravity(notes: Annotator, scene: Scene) -> None:
    masses = {body.name: body.mass for body in scene.bodies}
    for force in scene.arrows:
        field = -force.vector[-1] / masses[force.body]
        if force.name == "weight" and field.is_Symbol:
            top = notes.upper_right() + notes.unit * np.array([2.2, 0])
            notes.arrow(top, top - (0, 2.2 * notes.unit), field, weight=0.7)
            return


def free_body(ax: Axes, setup: Setup, motion: Run, name: str) -> None:
    """One body alone, early in the motion, with every force and torque that then acts on it."""
    scene = _scene(setup)
    body = next(body for body in scene.bodies if body.name == name)
    early = 0.01 * motion.pieces[0].leg.t[-1]
    values = _at(setup, motion, early)
    position, size, *own_axes = numeric_vectors([body.position, body.size, *body.axes])(values)
    axes = on_page(np.array(own_axes) if own_axes else np.eye(len(position)))
    scale = 0.9 / size.max() if size.size else 0.0
    notes = Annotator(ax, _text_height(ax, np.array([2.3, 2.3])))
    arms = [
        _number(part.position, values) - on_page(position) for part in scene.bodies if part.part_of == name
    ]
    if arms:
        scale = 0.9 / (max(map(np.linalg.norm, arms)) or 1)
        notes.line(scale * np.array(arms))
        shapes = [outlines.arc(scale * arm, 0.12, 0, 2 * np.pi) for arm in arms]
    else:
        halves = outlines.half_sides(body.shape, size * scale, 0.17, len(position))
        shapes = [outlines.body(body.shape, halves, axes, turns=False)]
    for outline in shapes:
        ax.add_patch(Polygon(outline, facecolor=BODY, edgecolor=INK, lw=0.9, zorder=2))
        notes.occupy(outline)
    loads = [load for load in scene.arrows if load.body == name]
    for load, tail, head in _forces([load for load in loads if not load.torque], values, position, scale):
        # An arrow shows which way the force acts, and so stands for the size of one that is counted the other way.
        output = setup.model.outputs.get(load.label)
        is_negative = (
            output and not setup.missing(output.expr) and motion.at(np.array([early]), [output.expr]) < 0
        )
        notes.arrow(tail, head, abs(load.label) if is_negative else _short_label(load), FORCE)
    for turn, load in enumerate(load for load in loads if load.torque):
        _mark_torque(notes, load, numeric_vectors([load.vector])(values)[0], 0.6 + 0.2 * turn)
    notes.finish(caption=f"Forces on {called(name)}")


def _forces(
    loads: list[Arrow], values: Values, centre: np.ndarray, scale: float
) -> Iterator[tuple[Arrow, np.ndarray, np.ndarray]]:
    """A larger force has a longer arrow, though a small one still shows. Parallel ones are set apart."""
    vectors = [np.nan_to_num(_number(load.vector, values)) for load in loads]
    largest = max(map(np.linalg.norm, vectors), default=0)
    drawn: list[np.ndarray] = []
    for load, vector in zip(loads, vectors, strict=True):
        if (share := np.linalg.norm(vector) / (largest or 1)) > 1e-9:
            direction = outlines.unit(vector)
            arm = _number(load.point, values) - on_page(centre)
            tail = arm * scale if scale else 0.17 * outlines.unit(arm) * (np.linalg.norm(arm) > 1e-9)
            tail = tail + 0.13 * outlines.normal(direction) * sum(direction @ other > 0.98 for other in drawn)
            drawn.append(direction)
            yield load, tail, tail + (0.45 + 0.55 * share) * direction


def _mark_torque(notes: Annotator, load: Arrow, components: np.ndarray, radius: float) -> None:
    if len(components) == 3:
        notes.arrow(
            np.zeros(2), outlines.unit(on_page(components)), _short_label(load), _VELOCITY, weight=2.2
        )
    elif components[0]:
        curve = outlines.arc(np.zeros(2), radius, 1.9, 3.1)[:: int(np.sign(components[0]))]
        notes.ax.plot(*curve[:-2].T, color=FORCE, lw=1.2)
        arrow(notes.ax, curve[-5], curve[-1], FORCE)
        notes.occupy(curve)
        notes.label(_short_label(load), curve[15], towards=outlines.unit(curve[15]), colour=FORCE)


def _short_label(load: Arrow) -> Expr | str:
    is_short = sympy.count_ops(load.label) <= _LONGEST_LABEL and not load.label.has(sympy.Piecewise)
    return load.label if is_short else load.name
