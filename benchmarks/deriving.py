"""From energies to equations, beside SymPy's mechanics; then conservation, modes and claims.

Each figure is the CPU time of one call in a new process, so no cache is warm. Imports are not counted,
nor is building T and U, which both sides are handed as the same SymPy objects.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import combinations, product

import sympy
from sympy import Expr, Matrix, cos, sin
from sympy.physics.mechanics import LagrangesMethod, dynamicsymbols

import mechsym as ms
from benchmarks.measure import Row

type Energies = tuple[list[Expr], Expr, Expr]
TIME = dynamicsymbols._t


def _of_particles(coordinates: list[Expr], places: list[Matrix], potential: Expr) -> Energies:
    speeds = [place.diff(TIME) for place in places]
    return coordinates, sum(_mass(i) * speed.dot(speed) / 2 for i, speed in enumerate(speeds)), potential


def _mass(index: int) -> Expr:
    return sympy.Symbol(f"m_{index}")


def _chain(coordinates: list[Expr], directions: list[Matrix]) -> Energies:
    links = [sympy.Symbol(f"l_{i}") * direction for i, direction in enumerate(directions)]
    places = [sum(links[1 : i + 1], links[0]) for i in range(len(links))]
    weight = sum(_mass(i) * sympy.Symbol("g") * place[-1] for i, place in enumerate(places))
    return _of_particles(coordinates, places, weight)


def pendulum(links: int) -> Energies:
    angles = [dynamicsymbols(f"theta_{i}") for i in range(links)]
    return _chain(angles, [Matrix([sin(a), -cos(a)]) for a in angles])


def linkage(links: int) -> Energies:
    pairs = [dynamicsymbols(f"theta_{i} phi_{i}") for i in range(links)]
    directions = [Matrix([sin(a) * cos(b), sin(a) * sin(b), -cos(a)]) for a, b in pairs]
    return _chain([angle for pair in pairs for angle in pair], directions)


def _distance(first: Matrix, second: Matrix) -> Expr:
    return sympy.sqrt((first - second).dot(first - second))


def lattice(side: int) -> Energies:
    nodes = {
        (i, j): Matrix(dynamicsymbols(f"x_{i * side + j} y_{i * side + j}"))
        for i, j in product(range(side), repeat=2)
    }
    springs = [
        (nodes[i, j], nodes[end]) for i, j in nodes for end in ((i + 1, j), (i, j + 1)) if end in nodes
    ]
    k, rest = sympy.symbols("k l")
    stored = sympy.Add(*(k * (_distance(*ends) - rest) ** 2 / 2 for ends in springs))
    return _of_particles([q for node in nodes.values() for q in node], list(nodes.values()), stored)


def stars(count: int) -> Energies:
    places = [Matrix(dynamicsymbols(f"x_{i} y_{i} z_{i}")) for i in range(count)]
    pulls = (_mass(i) * _mass(j) / _distance(places[i], places[j]) for i, j in combinations(range(count), 2))
    stored = sympy.Add(*(-sympy.Symbol("G") * pull for pull in pulls))
    return _of_particles([q for place in places for q in place], places, stored)


def _job(name: str, coordinates: list[Expr], kinetic: Expr, potential: Expr) -> Callable[[], object]:
    if name == "sympy":
        return lambda: LagrangesMethod(kinetic - potential, coordinates).form_lagranges_equations()
    lagrange = ms.lagrange
    from mechsym.derive import lagrange as _deriving  # noqa: F401
    from mechsym.front import analysis, verdict  # noqa: F401

    if name == "derive":
        return lambda: lagrange(T=kinetic, U=potential, coords=coordinates).equations
    system = lagrange(T=kinetic, U=potential, coords=coordinates)
    if name == "modes":
        import scipy.linalg  # noqa: F401

        values = {parameter: 1 + index / 10 for index, parameter in enumerate(system.setup.model.parameters)}
        return lambda: system.given(values).modes(dict.fromkeys(coordinates, 0))
    claim = system.setup.model.equations[0]
    return system.conserved if name == "conserved" else lambda: system.check(claim)


def _cold(job: str, shape: Callable[[int], Energies], size: int, repeat: int = 3) -> float:
    command = [sys.executable, "-m", "benchmarks.deriving", job, shape.__name__, str(size)]
    return min(float(subprocess.run(command, check=True, capture_output=True).stdout) for _ in range(repeat))


def rows() -> Iterator[Row]:
    for shape, size, label, with_peer in (
        (pendulum, 2, "2 links", True),
        (pendulum, 8, "8 links", True),
        (pendulum, 12, "12 links", True),
        (pendulum, 20, "20 links", False),
        (linkage, 4, "3-D linkage, 4 links", True),
        (lattice, 4, "4 x 4 spring lattice", True),
        (stars, 5, "5 gravitating bodies", True),
        (stars, 50, "50 gravitating bodies", False),
    ):
        peer = ("LagrangesMethod, unsimplified", _cold("sympy", shape, size, 1)) if with_peer else ()
        yield Row("T and U to equations", label, _cold("derive", shape, size, 3 if with_peer else 1), *peer)
    for job, shape, size, unit in (
        ("conserved", stars, 3, "bodies"),
        ("modes", pendulum, 2, "links"),
        ("check", pendulum, 2, "links"),
    ):
        for count in (size, 10 * size):
            yield Row(job, f"{count} {unit}", _cold(job, shape, count, 1))


if __name__ == "__main__":
    shapes = {shape.__name__: shape for shape in (pendulum, linkage, lattice, stars)}
    work = _job(sys.argv[1], *shapes[sys.argv[2]](int(sys.argv[3])))
    sympy.core.cache.clear_cache()
    start = time.process_time()
    work()
    print(time.process_time() - start)
