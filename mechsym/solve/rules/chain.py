"""Equal masses joined by equal springs, in a row or a ring: the modes are standing waves, for any number."""

from collections.abc import Iterator

import sympy
from sympy import Add, Expr, Rational, S, Symbol, pi

from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.motion import Motion
from mechsym.solve.rules.linear import LinearForm, linear_form
from mechsym.solve.tidy import like_terms, shorten
from mechsym.solve.working import Unsolved, Working, rule

_FEWEST_MASSES = 4
type Mode = tuple[Expr, list[Expr], Expr]
"""The phase advance from one mass to the next, the shape, and the sum of the shape's squares."""


@rule
def uniform_chain(work: Working) -> Motion | None:
    block = work.block
    velocity = block.velocities
    form = linear_form(block.rates) if len(block.rates) == 2 * len(velocity) >= 2 * _FEWEST_MASSES else None
    if form is None or not form.is_constant:
        return None
    row, is_ring = _in_order({x: [y for y in form.matrix[v] if y not in (x, v)] for x, v in velocity.items()})
    coupling = _same(
        [
            form.entry(velocity[x], y)
            for x in row
            for y in form.matrix[velocity[x]]
            if y not in (x, velocity[x])
        ]
    )
    damping = _same([form.entry(v, v) for v in velocity.values()])
    own = [shorten(-form.entry(velocity[x], x) - 2 * coupling) for x in row]
    tether = _same(own if is_ring else own[1:-1])
    free_ends = [_is_free(end - tether, coupling) for end in (own[0], own[-1])]
    if free_ends == [True, False]:
        row.reverse()
    work.say("The masses and springs are all alike, so each normal mode is a standing wave along the chain.")
    modes = _ring_modes(len(row)) if is_ring else _row_modes(len(row), sum(free_ends))
    amounts = []
    for number, mode in enumerate(modes, 1):
        square = tether + 4 * coupling * sympy.sin(mode[0] / 2, evaluate=mode[0] == 0) ** 2
        amounts.append((mode[1], _normal_coordinate(work, form, row, number, mode, square, damping)))
    state = {
        name: Add(*(shape[place] * amount[order] for shape, amount in amounts))
        for place, x in enumerate(row)
        for order, name in enumerate((x, velocity[x]))
    }
    work.say("Add up the modes.", show=[equation(x, state[x]) for x in row])
    return work.motion(state)


def _in_order(neighbours: dict[Symbol, list[Symbol]]) -> tuple[list[Symbol], bool]:
    """The positions from one end to the other, and whether they close into a ring."""
    mutual = all(x in neighbours.get(y, ()) for x, others in neighbours.items() for y in others)
    if not mutual or any(len(others) > 2 for others in neighbours.values()):
        raise Unsolved
    row = [min(neighbours, key=lambda x: len(neighbours[x]))]
    while onward := [y for y in neighbours[row[-1]] if y not in row]:
        row.append(onward[0])
    return row, len(neighbours[row[0]]) == 2


def _same(values: list[Expr]) -> Expr:
    if any(shorten(value - values[0]) != 0 for value in values):
        raise Unsolved
    return values[0]


def _is_free(excess: Expr, coupling: Expr) -> bool:
    """An end is held by one more of the same springs, or by none."""
    if shorten(excess) != 0 and shorten(excess + coupling) != 0:
        raise Unsolved
    return shorten(excess) != 0


def _row_modes(count: int, free_ends: int) -> Iterator[Mode]:
    length = count + 1 - Rational(free_ends, 2)
    for j in range(1, count + 1):
        advance = (j - Rational(free_ends, 2)) * pi / length
        if free_ends == 2:
            shape = [sympy.cos((i + S.Half) * advance) for i in range(count)]
        else:
            shape = [sympy.sin((i + 1) * advance) for i in range(count)]
        yield advance, shape, length if advance == 0 else length / 2


def _ring_modes(count: int) -> Iterator[Mode]:
    for j in range(count // 2 + 1):
        advance = 2 * j * pi / count
        kinds = (sympy.cos,) if advance in (0, pi) else (sympy.cos, sympy.sin)
        for kind in kinds:
            yield advance, [kind(i * advance) for i in range(count)], Rational(count, len(kinds))


def _normal_coordinate(
    work: Working, form: LinearForm, row: list[Symbol], number: int, mode: Mode, square: Expr, damping: Expr
) -> tuple[Expr, Expr]:
    """The amount of one mode in the motion, and its rate."""
    _, shape, norm = mode
    velocities = [work.block.velocities[x] for x in row]

    def projected(values: list[Expr]) -> Expr:
        return Add(*(weight * value for weight, value in zip(shape, values, strict=True))) / norm

    if square != 0 and work.sign(square) > 0:
        square = work.name(f"omega_{number}", sympy.sqrt(square)) ** 2
    q = work.variable(f"q_{number}")
    starts = [projected([work.block.start[name] for name in names]) for names in (row, velocities)]
    first, rate = (work.name(f"{stem}_{number}", value) for stem, value in zip("AB", starts, strict=True))
    pushes = like_terms(projected([form.force[v] for v in velocities]), TIME)
    force = Add(*(work.name(f"f_{number}", size) * wave for wave, size in pushes.items()))
    work.say(
        f"Mode {number} has the coordinate",
        show=[equation(q, projected(row)), *work.defining(*square.free_symbols, first, rate)],
    )
    found = work.solve({q: dot(q), dot(q): force - square * q + damping * dot(q)}, {q: first, dot(q): rate})
    return found.state[q], found.state[dot(q)]
