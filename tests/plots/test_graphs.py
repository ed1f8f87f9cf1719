import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import mechsym as ms

G = 9.81
OSCILLATOR = ms.equations("x'' = -w^2 x").given(w=2).starting({"x": 1, "x'": 0})
PROJECTILE = ms.load("projectile")


def curve(ax, index=0):
    return ax.lines[index].get_xydata().T


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("motion", [PROJECTILE.simulate, PROJECTILE.solve])
def test_a_throw_is_drawn_as_its_parabola_with_units(motion):
    ax = motion().plot(ax=Figure())
    x, y = curve(ax)
    assert np.allclose(y, x / 3**0.5 - G * x**2 / 600, atol=1e-9)
    assert x[-1] == pytest.approx(35.311943)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_aspect()) == ("$x$ (m)", "$y$ (m)", 1)


@pytest.mark.parametrize("motion", [OSCILLATOR.solve, lambda: OSCILLATOR.simulate(399 * np.pi, dt=np.pi)])
def test_a_curve_is_smooth_even_if_its_rows_fall_once_a_period(motion):
    t, x = curve(motion().plot(until=399 * np.pi, ax=Figure()))
    assert np.allclose(x, np.cos(2 * t), atol=1e-8)
    assert x.min() < -0.999 and (np.diff(np.sign(x)) != 0).sum() == 798


def test_an_output_is_found_by_its_meaning_and_drawn_on_the_caller_s_axes():
    own = Figure().add_subplot()
    ax = ms.load("pendulum").simulate().plot("tension", against="theta", ax=own, color="red")
    theta, tension = curve(ax)
    assert np.allclose(tension, 0.5 * G * (3 * np.cos(theta) - 2**0.5))
    assert ax is own and ax.lines[0].get_color() == "red"
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"$\theta$ (rad)", "tension $F_{T}$ (N)")


def test_the_area_under_the_velocity_is_the_displacement():
    ax = ms.load("drag").solve().plot("area", until="3 s", ax=Figure())
    assert legend(ax) == [f"area = displacement = {20 * np.log(4):.2f} m"]


def test_an_oscillator_s_phase_portrait_is_an_ellipse_that_the_flow_follows():
    ax = OSCILLATOR.simulate(4).plot("phase", ax=Figure())
    x, v = curve(ax)
    flow = ax.collections[-1]
    assert np.allclose(x**2 + v**2 / 4, 1)
    assert np.allclose(4 * flow.X * flow.U + flow.Y * flow.V, 0) and (flow.U * flow.Y >= 0).all()


def test_kinetic_and_potential_energy_add_up_to_that_of_the_launch():
    ax = PROJECTILE.simulate().plot("energy", ax=Figure())
    kinetic, potential, total = (curve(ax, i)[1] for i in range(3))
    assert np.allclose([kinetic + potential, total], 0.145 * 20**2 / 2)
    assert ax.get_ylabel() == "energy (J)"


def test_explicit_euler_gains_energy_and_is_drawn_step_by_step():
    run = OSCILLATOR.simulate(2, method="explicit-euler", dt=0.1)
    energy = curve(run.plot("energy", ax=Figure()))[1]
    assert np.allclose(energy[1:] / energy[:-1], 1.04)
    steps = ((1 + 0.2j) ** np.arange(21)).real
    compared = run.plot("compare", ax=Figure())
    assert np.allclose(curve(compared, 1)[1], steps) and legend(compared)[0] == "closed form"
    t, error = curve(run.plot("error", ax=Figure()))
    assert np.allclose(error, steps - np.cos(2 * t))


def test_a_run_that_was_changed_on_the_way_is_not_compared_with_the_closed_form():
    run = OSCILLATOR.simulate(1).continued(3, state={"x": 5})
    assert abs(curve(run.plot("error", ax=Figure()))[1]).max() < 1e-9


def test_error_against_step_has_the_method_s_order_as_its_slope():
    dt, errors = curve(OSCILLATOR.convergence("heun", 3).plot(ax=Figure()))
    assert np.polyfit(np.log(dt), np.log(errors), 1)[0] == pytest.approx(2, abs=0.1)


def test_a_path_over_terrain_lies_on_the_ground_and_flat_axes_show_a_map():
    run = ms.load("terrain").simulate()
    ax = run.plot(ax=Figure())
    x, y, z = ax.lines[0].get_data_3d()
    assert np.allclose(z, 0.5 * np.cos(x / 3) * np.cos(y / 3)) and ax.get_zlabel() == "$z$ (m)"
    assert run.plot(ax=Figure().add_subplot()).figure.axes[1].get_ylabel() == "height (m)"


@pytest.mark.parametrize("speed", [0, 3])
def test_a_body_that_keeps_to_an_axis_is_plotted_against_time(speed):
    free = ms.equations("x'' = 0", "y'' = 0").starting({"x": 0, "y": 0, "x'": 0, "y'": speed})
    assert free.simulate(1).plot(ax=Figure()).get_xlabel() == "$t$"


def test_a_path_is_broken_where_it_wraps_round():
    drifting = ms.equations("x'' = 0", "y'' = 0").starting({"x": 0.5, "y": 0, "x'": 1, "y'": 1})
    x, _ = curve(drifting.wrap("x", 0, 1).simulate(3).plot(ax=Figure()))
    assert np.isnan(x).sum() == 3 and np.nanmin(np.diff(x)) >= 0


def test_a_sweep_is_drawn_as_a_curve_a_family_or_a_map():
    angles = np.linspace(1.4, 0.2, 12)
    ax = PROJECTILE.sweep({"alpha": angles}, "y = 0").plot(ax=Figure())
    alpha, reach = curve(ax)
    assert np.allclose(reach, 400 * np.sin(2 * alpha) / G) and ax.get_xlabel() == r"$\alpha$ (rad)"
    both = PROJECTILE.sweep({"v_0": [10, 30], "alpha": angles[:, None]}, "y = 0")
    family = both.plot("t", ax=Figure())
    assert np.allclose(curve(family, 1)[1], 60 * np.sin(alpha) / G)
    assert legend(family) == ["$v_{0}$ = 10 m/s", "$v_{0}$ = 30 m/s"]
    cells = both.plot("t", kind="map", against="v_0", ax=Figure()).collections[0].get_array()
    assert np.allclose(cells, np.outer(np.sin(alpha), [20, 60]) / G)


def test_a_long_run_is_thinned_without_losing_its_extremes():
    run = OSCILLATOR.simulate(3000, method="rk4", dt=0.01)
    t, x = curve(run.plot(ax=Figure()))
    assert len(t) < 5000 and (x.min(), x.max()) == (run["x"].min(), run["x"].max())
    x, v = curve(run.plot("phase", ax=Figure()))
    assert len(x) < 20_000 and np.histogram(np.arctan2(v / 2, x), 200, (-np.pi, np.pi))[0].all()


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["y"], {}, "has no y"),
        ([], {"kind": "phases"}, "Did you mean phase"),
        (["path"], {}, "Name the two or three"),
        ([], {"until": 9}, "outside this run"),
        ([], {"ax": "left"}, "one matplotlib Axes"),
        ([], {"save": "graph.txt"}, r"\.png"),
    ],
)
def test_a_plot_that_cannot_be_made_says_why(names, options, message):
    with pytest.raises(ms.MechsymError, match=message):
        OSCILLATOR.simulate(1).plot(*names, **{"ax": Figure(), **options})


def test_the_command_line_writes_pictures_without_pyplot(tmp_path):
    script = (
        "import sys; from mechsym.cli import main\n"
        "for name in 'a.png', 'a.gif': main(['simulate', 'projectile', '-o', name], standalone_mode=False)\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    assert [path.read_bytes()[1:4] for path in sorted(tmp_path.iterdir())] == [b"IF8", b"PNG"]
