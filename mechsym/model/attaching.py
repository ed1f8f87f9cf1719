"""Adds a statement's own outputs, walls, resets, wrap-around and speed caps to its model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from mechsym.errors import MechsymError, suggestion
from mechsym.model.dimensions import dimension_of
from mechsym.model.events import Cap, Event, Impact, Jump, Wrap
from mechsym.model.model import Model, Output, Reset, Wall
from mechsym.model.reading import likely_dimension, read_condition, read_formula, read_value
from mechsym.model.setup import Setup, Statement
from mechsym.model.steps import step
from mechsym.model.switches import faces
from mechsym.model.traversal import formulas_in
from mechsym.notation import parse, units
from mechsym.notation.dimension import NUMBER
from mechsym.notation.names import is_word
from mechsym.notation.symbols import TIME, equation, fresh, order, symbol


def names_in_events(statement: Statement) -> set[Symbol]:
    sources = [*statement.define.values()]
    for event in statement.events:
        for part in vars(event).values():
            sources.extend(part.values() if isinstance(part, dict) else [part])
    return set(map(symbol, parse.Reader(*(part for part in sources if not units.quantity(part))).names))


def with_events(setup: Setup) -> Setup:
    statement = setup.statement
    if not (statement.events or statement.define):
        return setup
    base = setup.model
    # A new letter may stay a symbol, as a restitution e does; a new word without a value is a slip.
    letters = {name.name for name in names_in_events(statement) if not (is_word(name.name) or order(name))}
    setup = replace(setup, statement=replace(statement, mentioned=statement.mentioned | letters))
    for name, source in statement.define.items():
        setup = _with_output(setup, symbol(name), source)
    for event in statement.events:
        setup, active = (
            read_condition(setup, event.active) if event.active is not None else (setup, sympy.true)
        )
        if active.free_symbols & setup.model.variables:
            raise MechsymError(
                f"The condition {event.active} switches a rule on, so it may hold only parameters."
            )
        setup = _with_event(setup, event, active)
    model = setup.model
    key = (with_events, *statement.define, *formulas_in((model.walls, model.resets, model.outputs)))
    # Equal models are one object, so that new values reuse its compiled code.
    return replace(setup, model=base.memo.setdefault(key, model), statement=statement)


def _with_output(setup: Setup, name: Symbol, source: Any) -> Setup:
    model = setup.model
    if name in model.variables or name in model.all_parameters or name in setup.values:
        raise MechsymError(f"{name} cannot be defined as {source}: the name is already in use.")
    expr = read_formula(setup, source)
    dimension = dimension_of(expr, setup.dimensions)
    output = Output(expr, derivation=step("By definition,", show=[equation(name, expr)]))
    return replace(
        setup,
        model=replace(model, outputs={**model.outputs, name: output}),
        dimensions={**setup.dimensions, name: dimension} if dimension else setup.dimensions,
    )


def _with_event(setup: Setup, event: Event, active: Boolean) -> Setup:
    walls: list[Wall] = []
    resets: list[Reset] = []
    multipliers = (
        fresh(f"lambda_{number}", setup.symbols) for number in count(len(setup.model.reactions) + 1)
    )
    if isinstance(event, Impact):
        setup, wall = read_condition(setup, event.wall)
        setup = replace(setup, model=_with_positions(setup.model, wall.free_symbols))
        restitution = _restitution(setup, event.restitution)
        if wall.has(*setup.model.speeds) and restitution != 0:
            raise MechsymError(
                f"The wall {event.wall} limits a speed, so nothing can rebound: give restitution=0."
            )
        walls += [
            Wall(gap, restitution, next(multipliers), active=active) for gap in faces(_gap(setup, wall))
        ]
    elif isinstance(event, Cap):
        speed = read_formula(setup, event.speed)
        if not speed.has(*setup.model.speeds):
            raise MechsymError(f"A speed cap needs a formula in the speeds, such as |x'|, not {event.speed}.")
        limit = read_value(setup, event.limit, likely_dimension(setup, speed))
        walls.append(Wall(limit**2 - speed**2, sympy.S.Zero, next(multipliers), active=active))
    elif isinstance(event, Wrap):
        resets.extend(_wrap(setup, event, active))
    else:
        setup, reset = _jump(setup, event, active)
        resets.append(reset)
    model = setup.model
    # A later restitution for the same wall wins, however it is spelt.
    kept = [
        old
        for old in model.walls
        if old in setup.statement.model.walls
        or all((old.gap, old.active) != (new.gap, active) for new in walls)
    ]
    return replace(setup, model=replace(model, walls=(*kept, *walls), resets=(*model.resets, *resets)))


def _with_positions(model: Model, names: set[Symbol]) -> Model:
    """In y' = v, v' = -g a wall on y must act on v, so y becomes a position with the rate v."""
    for name in sorted(names & set(model.speeds) - set(model.rates), key=str):
        index = model.speeds.index(name)
        others = [i for i in range(len(model.speeds)) if i != index]
        rate = model.force[index] / model.mass[index][index]
        is_coupled = any(model.mass[index][i] != 0 or model.mass[i][index] != 0 for i in others)
        if rate.has(*(model.speeds[i] for i in others)) and not (
            is_coupled or order(name) or model.lagrangian is not None
        ):
            model = replace(
                model,
                positions=(*model.positions, name),
                rates=(*model.rates, rate),
                speeds=tuple(model.speeds[i] for i in others),
                mass=tuple(tuple(model.mass[i][j] for j in others) for i in others),
                force=tuple(model.force[i] for i in others),
            )
    return model


def _restitution(setup: Setup, source: Any) -> Expr:
    restitution = read_value(setup, source, NUMBER)
    if setup.sign(restitution) == -1:
        raise MechsymError(
            f"A restitution is a ratio of speeds, so it cannot be {restitution.xreplace(setup.values)}."
        )
    return restitution


def _gap(setup: Setup, wall: Boolean) -> Expr:
    model = setup.model
    if not wall.is_Relational or wall.rel_op == "!=" or not wall.has(*model.state):
        raise MechsymError(f"A wall is one comparison in the coordinates, such as y >= 0, not {wall}.")
    if wall.rel_op != "==":
        return wall.gts - wall.lts
    gap = wall.lhs - wall.rhs
    for measure in (gap, model.derivative(gap)):
        at_start = measure.xreplace({TIME: sympy.S.Zero, **setup.start})
        side = setup.sign(at_start)
        if side:
            return side * gap
        if side is None and not at_start.has(*model.accelerations):
            return sympy.sign(at_start) * gap
    raise MechsymError(
        f"The start is at rest on the wall {wall.lhs} = {wall.rhs}, so it does not show which side is free. "
        f"Write {wall.lhs} >= {wall.rhs} or {wall.lhs} <= {wall.rhs}."
    )


def _state_variable(setup: Setup, source: Any) -> Symbol:
    name = parse.name(source)
    if name not in setup.model.state:
        raise MechsymError(
            f"{name} is not part of the state. {suggestion(name.name, map(str, setup.model.state))}"
        )
    return name


def _wrap(setup: Setup, event: Wrap, active: Boolean) -> Iterator[Reset]:
    name = _state_variable(setup, event.coordinate)
    low, high = (read_value(setup, end, likely_dimension(setup, name)) for end in (event.low, event.high))
    if setup.sign(high - low) in (-1, 0):
        raise MechsymError(
            f"{name} wraps between {event.low} and {event.high}: the first must be the smaller."
        )
    yield Reset(sympy.Gt(name, high, evaluate=False), {name: name - (high - low)}, active)
    yield Reset(sympy.Lt(name, low, evaluate=False), {name: name + (high - low)}, active)


def _jump(setup: Setup, event: Jump, active: Boolean) -> tuple[Setup, Reset]:
    setup, condition = read_condition(setup, event.when)
    if not condition.is_Relational or condition.rel_op == "!=":
        raise MechsymError(f"A reset needs one comparison, such as x >= 1, not {event.when}.")
    names = {_state_variable(setup, name): source for name, source in event.assignments.items()}
    values = {
        name: read_value(setup, source, likely_dimension(setup, name)) for name, source in names.items()
    }
    return setup, Reset(condition, values, active)
