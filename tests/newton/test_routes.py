"""Newton's, Lagrange's and Hamilton's routes give the same motion for random mechanisms."""

import random

import pytest
from pytest import approx

import mechsym as ms
from tests.newton.laws import GRAVITY, instant

PARAMETERS = ("m_0", "m_1", "m_2", "l", "k", "c", "w", "J", "B", "F")


def random_body(rng, n, earlier):
    base = rng.choice([*earlier, [0, 0], ["l cos(w t)", 0]])
    p, q = f"p_{n}", f"q_{n}"
    return {"mass": f"m_{n}", "charge": 1} | rng.choice(
        [
            {"coordinates": [p, q]},
            {"on": {"rod": "l", "coordinate": p, "pivot": base}},
            {"on": {"incline": "a", "coordinate": p, "origin": base}},
            {"on": {"incline": "a", "coordinate": p, "origin": base, "rolling": "l"}, "shape": "disc"},
            {"on": {"curve": f"l cos({p})", "coordinate": p}},
            {"on": {"hinge": base, "at": ["l", "a"]}, "angle": p, "inertia": "J"},
            {"coordinates": [p, q], "position": [f"{p} sin({q})", f"{p} cos({q})"], "origin": base},
        ]
    )


def random_mechanism(rng):
    bodies = {}
    for n in range(rng.randint(1, 3)):
        bodies[f"body{n}"] = random_body(rng, n, list(bodies))
    first, *others = rng.sample(list(bodies), len(bodies))
    far = {"on": first, "to": others[0] if others else [3, 4]}
    forces = [
        GRAVITY,
        {"spring": "k", "length": "l", **far},
        {"damper": "c", **far},
        {"quadratic_drag": "c"},
        {"magnetic": "B"},
        {"gravitation": "k", "mass": "F", "centre": [5, 1]},
        {"force": ["F sin(w t)", "F"], "on": first},
    ]
    return {"bodies": bodies, "forces": rng.sample(forces, 3)}


def random_values(rng):
    state = {f"{q}_{n}{rate}": rng.uniform(0.3, 1.3) for q in "pq" for n in range(3) for rate in ("", "_dot")}
    return (
        state
        | {name: rng.uniform(0.5, 2) for name in (*PARAMETERS, "t")}
        | {"a": rng.uniform(0.2, 0.6), "g": 10}
    )


@pytest.mark.parametrize("seed", range(25))
def test_forces_and_energies_give_the_same_accelerations(seed):
    rng = random.Random(seed)
    vocabulary, values = random_mechanism(rng), random_values(rng)
    newton, lagrange = (instant(vocabulary | {"route": route}, **values) for route in ("newton", "lagrange"))
    accelerations = [name for name in newton if name.endswith("''")]
    assert accelerations
    assert [newton[name] for name in accelerations] == approx(
        [lagrange[name] for name in accelerations], rel=1e-9
    )


@pytest.mark.parametrize("seed", range(100, 103))
def test_hamiltons_equations_follow_the_motion_that_the_forces_give(seed):
    rng = random.Random(seed)
    bodies = {"first": random_body(rng, 0, [])}
    bodies["second"] = {"mass": "m_1", "on": {"rod": "l", "coordinate": "p_1", "pivot": "first"}}
    system = ms.newton(bodies=bodies, forces=[GRAVITY], route="newton")
    model, values = system.problem.statement.model, random_values(rng)
    system = system.given({name.name: values[name.name] for name in model.parameters})
    start = {name.name: values[name.name.replace("'", "_dot")] for name in model.state}
    known = {name: (values | start | {"t": 0})[name.name] for name in model.lagrangian.free_symbols}
    canonical = system.hamiltonian()
    momenta = [float(model.lagrangian.diff(speed).xreplace(known)) for speed in model.speeds]
    names = [momentum.name for momentum in canonical.problem.statement.model.speeds]
    places = {name.name: start[name.name] for name in model.positions}
    theirs = canonical.starting(places | dict(zip(names, momenta, strict=True))).simulate(0.5).at(0.5)
    ours = system.starting(start).simulate(0.5).at(0.5)
    assert [ours[name] for name in places] == approx([theirs[name] for name in places], rel=1e-7)
