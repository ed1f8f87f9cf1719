"""What a user does with a run."""

import math
import pickle

import numpy as np
import pytest

import mechsym as ms

SPRING = ms.lagrange(T="m x'^2/2", U="k x^2/2").given(m="500 g", k="2 N/m").starting({"x": "10 cm", "x'": 0})
RUN = SPRING.simulate("3 s")


def test_between_steps_it_is_as_accurate_as_on_them():
    t = np.random.default_rng(0).uniform(0, 3, (4, 25))
    sample = RUN.at(t)
    assert sample["x"] == pytest.approx(0.1 * np.cos(2 * t), abs=1e-13)
    assert sample["x''"] == pytest.approx(-0.4 * np.cos(2 * t), abs=1e-13)
    assert RUN.at("500 ms")["x'"] == pytest.approx(-0.2 * math.sin(1))
    assert isinstance(RUN.at(1)["x"], float)


def test_outputs_and_formulas_along_the_run():
    assert RUN["x"] == pytest.approx(0.1 * np.cos(2 * RUN.t), abs=1e-13)
    assert RUN["E"] == pytest.approx(0.01)
    assert RUN["m x'"] == pytest.approx(0.5 * RUN["x'"])
    assert list(dict(RUN)) == ["t", "x", "x'"]


def test_when_looks_only_within_the_run_and_at_its_very_end():
    assert RUN.when("x = 5 cm")["t"] == pytest.approx(math.pi / 6)
    assert SPRING.simulate("x = 0").when("x = 0")["x'"] == pytest.approx(-0.2)
    with pytest.raises(ms.NoEvent):
        SPRING.simulate(0.5).when("x = 0")


def test_dt_alone_spaces_the_rows_and_keeps_the_accuracy():
    run = SPRING.simulate(2.2, dt=0.5)
    assert run.t.tolist() == [0, 0.5, 1, 1.5, 2, 2.2]
    assert run["x"] == pytest.approx(0.1 * np.cos(2 * run.t), abs=1e-13)


def test_continuing_with_another_state_and_stiffness():
    later = RUN.continued(2, at=1, state={"x'": 0}, given={"k": "8 N/m"})
    assert later.span == (1, 2)
    assert later.end["x"] == pytest.approx(0.1 * math.cos(2) * math.cos(4))


def test_csv_and_pickle_hold_every_digit(tmp_path):
    RUN.save(tmp_path / "run.csv", "E")
    assert (tmp_path / "run.csv").read_text().startswith("t,x,x',E\n")
    assert (np.loadtxt(tmp_path / "run.csv", delimiter=",", skiprows=1)[:, 1] == RUN["x"]).all()
    assert pickle.loads(pickle.dumps(RUN)).at(1.234)["x"] == RUN.at(1.234)["x"]


def test_it_prints_its_end_with_units_and_its_drift():
    assert f"x = {0.1 * math.cos(6):.7g} m" in repr(RUN)
    assert "Drift: energy" in repr(RUN)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: RUN.at(4), "outside this run"),
        (lambda: RUN["z"], "no z"),
        (lambda: RUN.when(2), "takes a condition"),
        (lambda: SPRING.simulate(-1), "before the start"),
        (lambda: SPRING.simulate(math.nan), "finite"),
        (lambda: SPRING.simulate("3 kg"), "does not fit"),
        (lambda: SPRING.simulate("x"), "changes with the motion"),
        (lambda: SPRING.simulate(1, method="rk5"), "Did you mean rk4"),
        (lambda: SPRING.simulate(1, method="rk4"), "needs their length"),
        (lambda: SPRING.simulate(1, method="rk4", dt=0), "greater than zero"),
        (lambda: SPRING.simulate(1, method="rk4", dt=1e-30), "limit"),
        (lambda: SPRING.simulate("x = 0", method="rk4", dt=1e-30), "not happened"),
        (lambda: SPRING.simulate(1, tol=0), "tol is"),
        (
            lambda: ms.equations("x'' = -k x").starting({"x": 1}).simulate(1),
            "value for k and a start value for x'",
        ),
        (lambda: ms.equations("v' = a(t)").starting({"v": 1}).simulate(1), r"formula for a\(t\)"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(ms.MechsymError, match=message):
        ask()
