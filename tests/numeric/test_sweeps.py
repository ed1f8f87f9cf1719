"""Many runs at once."""

import _thread
import math
import threading

import numpy as np
import pint
import pytest
from scipy.special import ellipk

import mechsym as ms

SHOT = (
    ms.equations("x'' = 0", "y'' = -g")
    .given(g="9.81 m/s^2", v_0="20 m/s")
    .starting({"x": 0, "y": 0, "x'": "v_0 cos(alpha)", "y'": "v_0 sin(alpha)"})
)
PENDULUM = ms.equations("x'' = -sin(x)").starting({"x'": 0})
AMPLITUDES = np.linspace(0.01, 3.1, 2003)
QUARTER_PERIODS = ellipk(np.sin(AMPLITUDES / 2) ** 2)


def test_range_over_a_grid_of_angles_and_gravities():
    angles, g = np.linspace(0.1, 1.5, 37)[:, None], np.array([1.62, 9.81])
    ends = SHOT.sweep({"alpha": angles, "g": g}, "y = 0")
    assert ends.ok.shape == (37, 2) and ends.ok.all()
    assert ends["x"] == pytest.approx(400 * np.sin(2 * angles) / g, rel=1e-12)
    assert ends["y''"] == pytest.approx(np.broadcast_to(-g, (37, 2)))
    assert ends.trajectory((3, 1)).end["x"] == pytest.approx(ends["x"][3, 1])


def test_values_may_carry_units():
    expected = pytest.approx([400 / 9.81 * math.sin(math.radians(60)), 400 / 9.81])
    assert SHOT.sweep({"alpha": ["30 deg", "45 deg"]}, "y = 0")["x"] == expected
    assert SHOT.sweep({"alpha": pint.Quantity(np.array([30, 45]), "deg")}, "y = 0")["x"] == expected
    with pytest.raises(ms.MechsymError):
        SHOT.given(alpha=1).sweep({"g": ["1 m/s^2", "2 kg"]}, 1)


def test_runs_of_very_different_lengths_share_lanes_and_threads():
    one, three = (PENDULUM.sweep({"x": AMPLITUDES}, "x = 0", workers=n)["t"] for n in (1, 3))
    assert one == pytest.approx(QUARTER_PERIODS, rel=1e-10)
    assert (one == three).all()


def test_a_failed_run_is_marked_and_spoils_no_other():
    ends = ms.equations("v' = v^2").sweep({"v": [0.5, 2, -1, math.nan]}, 1)
    assert ends.ok.tolist() == [True, False, True, False]
    assert ends["v"] == pytest.approx([1, math.nan, -0.5, math.nan], nan_ok=True)
    assert "t = 0.5: v grows without bound" in ends.reason(1)
    assert "2 failed" in repr(ends)


def test_a_run_that_never_meets_the_condition_is_not_ok():
    ends = PENDULUM.sweep({"x": [0.5, 2]}, "x = 1", limit=20)
    assert ends.ok.tolist() == [False, True]
    assert "does not happen" in ends.reason(0)


def test_a_stiff_run_among_easy_ones():
    ends = ms.equations("v' = -k (v - cos(t))").starting({"v": 0}).sweep({"k": [1, 1e8]}, 1)
    k = np.array([1, 1e8])
    assert ends["v"] == pytest.approx(
        k * (k * math.cos(1) + math.sin(1) - k * np.exp(-k)) / (k**2 + 1), rel=1e-9
    )


def test_a_start_off_the_constraint_is_not_moved_onto_it():
    rod = ms.lagrange(T="(x'^2 + y'^2)/2", U="y", constraints=["x^2 + y^2 = 1"]).starting({"x'": 0, "y'": 0})
    assert rod.sweep({"x": [0.6, 0.7], "y": [-0.8, -0.8]}, 1).ok.tolist() == [True, False]


def test_drag_with_an_absolute_value():
    speeds = np.linspace(1, 40, 50)
    ends = ms.equations("y'' = -1 - y' |y'|").starting({"y": 0}).sweep({"y'": speeds}, "y = 0")
    assert ends["y'"] == pytest.approx(-speeds / np.hypot(1, speeds), rel=1e-9)


def test_bouncing_runs():
    ball = ms.equations("y'' = -2").starting({"y": 1, "y'": 0}).impact("y >= 0", restitution="e")
    ends = ball.sweep({"e": [0.5, 0.8]}, "y' = 0")
    assert ends["y"] == pytest.approx([0.25, 0.64])
    assert ends["y''"] == pytest.approx([-2, -2])


def test_a_loose_tolerance_on_a_costly_system_agrees_with_a_single_run():
    double = ms.lagrange(T="a'^2 + b'^2/2 + a' b' cos(a - b)", U="-2 cos(a) - cos(b)")
    double = double.starting({"a": 1, "b": 0.5, "a'": 0, "b'": 0})
    assert double.sweep({"a": [1]}, 5, tol=1e-9)["b"][0] == pytest.approx(
        double.simulate(5).end["b"], abs=1e-7
    )


def test_an_interrupt_stops_every_thread():
    before = threading.active_count()
    timer = threading.Timer(0.4, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        PENDULUM.sweep({"x": AMPLITUDES}, 1e6, workers=2)
    timer.join()
    assert threading.active_count() == before


def test_a_dask_cluster_as_executor():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        ends = PENDULUM.sweep({"x": AMPLITUDES}, "x = 0", executor=client.get_executor())
    assert ends["t"] == pytest.approx(QUARTER_PERIODS, rel=1e-10)


def test_an_empty_sweep_is_empty():
    assert PENDULUM.sweep({"x": []}, 1)["x"].shape == (0,)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({}, "something to vary"),
        ({"alhpa": [1]}, "Did you mean alpha"),
        ({"g": [1]}, "needs a value for alpha"),
        ({"alpha": [1, 2], "g": [1, 2, 3]}, "do not broadcast"),
        ({"alpha": np.ones((10**5, 1)), "g": np.ones(10**5)}, "limit"),
    ],
)
def test_refusals(mapping, message):
    with pytest.raises(ms.MechsymError, match=message):
        SHOT.sweep(mapping, 1)


def test_the_condition_may_hold_the_swept_name():
    heights = np.array([1.0, 5.0, 20.0])
    ends = SHOT.given(alpha="90 deg").sweep({"h": heights}, "y = h")
    assert ends["y'"] == pytest.approx(np.sqrt(400 - 2 * 9.81 * heights))
