"""Where a body's mass and its contact lie."""

import numpy as np
import pytest
from pytest import approx

import mechsym as ms

GRAVITY = [{"gravity": 10}]


def test_an_orbiting_dumbbell_librates_at_root_three_times_its_orbital_rate():
    parts = [{"mass": 1, "at": [side * 1e-3, 0]} for side in (1, -1)]
    dumbbell = ms.newton(bodies={"d": {"parts": parts, "angle": "a"}}, forces=[{"gravitation": 1, "mass": 1}])
    run = dumbbell.starting({"x": 1, "y": 0, "a": 1e-2, "x'": 0, "y'": 1, "a'": 1}).simulate("a = t")
    assert run.end["t"] == approx(np.pi / 2 / 3**0.5, rel=1e-3)


def test_a_dumbbell_and_a_star_keep_their_angular_momentum():
    parts = [{"mass": 1, "at": [0.2, 0]}, {"mass": 2, "at": [-0.1, 0]}]
    pair = ms.newton(
        bodies={"d": {"parts": parts, "angle": "a"}, "s": {"mass": 5}}, forces=[{"gravitation": 1}]
    )
    start = dict.fromkeys(["y_d", "x_s", "y_s", "x_d'", "x_s'", "y_s'", "a'"], 0) | {
        "x_d": 1,
        "y_d'": 3,
        "a": 1,
    }
    run = pair.starting(start).simulate(3)
    assert np.ptp(run["a'"]) > 0.1
    assert run["3 (x_d y_d' - y_d x_d') + 5 (x_s y_s' - y_s x_s') + 0.06 a'"] == approx(9)


@pytest.mark.parametrize(("mass", "size", "spin"), [("2 - t", 1, 1), (1, "2 - t", 4), ("2 - t", "2 - t", 4)])
def test_shrinking_spins_a_body_up_and_burning_does_not(mass, size, spin):
    disc = ms.newton(
        bodies={"b": {"mass": mass, "shape": "disc", "size": size, "angle": "a", "position": [0, 0]}}
    )
    assert disc.starting({"a": 0, "a'": 1}).simulate(1).end["a'"] == approx(spin)


def test_a_wheel_with_friction_needs_its_radius():
    wheel = {"mass": 1, "shape": "disc", "size": 1, "angle": "a", "on": {"incline": 0.3, "friction": 0.1}}
    with pytest.raises(ms.MechsymError, match="rolling"):
        ms.newton(bodies={"b": wheel}, forces=GRAVITY)


def test_a_rough_wire_rubs_on_whichever_side_it_presses():
    bead = ms.newton(bodies={"b": {"mass": 1, "on": {"curve": "cos(x)", "friction": 0.1}}}, forces=GRAVITY)
    run = bead.starting({"x": 0.5, "x'": 6}).simulate(1, dt=1e-4)
    assert run["N"].min() < 0 < run["N"].max()
    work = np.trapezoid(0.1 * abs(run["N"]) * run["v"], run.t)
    assert np.ptp(run["v^2/2 + 10 cos(x)"]) == approx(work, rel=1e-5)
