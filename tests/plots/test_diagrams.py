import numpy as np
import pytest
from matplotlib.figure import Figure

import mechsym as ms
from mechsym.plots import diagrams
from mechsym.plots.scene import Frame, SceneView


def axes():
    return Figure((3, 2)).add_subplot()


def test_the_forces_on_a_sliding_block_point_down_out_and_uphill():
    slope, ax = ms.load("slope"), axes()
    diagrams.free_body(ax, slope.setup, slope.simulate(1).run, "block")
    tips = {text.get_text(): np.array(text.get_position()) for text in ax.texts}
    bearings = {
        label: np.degrees(np.arctan2(*tips[f"${label}$"][::-1])) for label in ("W", "N", r"\left|{f}\right|")
    }
    assert np.allclose(list(bearings.values()), [-90, 60, 150], atol=12)


def test_a_set_up_names_the_pendulum_s_length_mass_and_angle():
    pendulum, ax = ms.load("pendulum"), axes()
    diagrams.set_up(ax, pendulum.setup, pendulum.simulate(1).run)
    assert {text.get_text() for text in ax.texts} == {"$l$", "$m$", "$g$", r"$\theta$"}


@pytest.mark.parametrize(("strands", "pulleys"), [(1, 1), (2, 2)])
def test_bodies_on_a_string_hang_side_by_side_under_their_pulley(strands, pulleys):
    machine = ms.newton(
        bodies={"left": {"mass": "M", "coordinates": ["p"]}, "right": {"mass": "m", "coordinates": ["q"]}},
        forces=[{"gravity": "g"}],
        links=[{"string": {"left": strands, "right": 1}}],
    )
    machine = machine.given(M=3, m=2, g=10).starting({"p": 0, "q": 0, "p'": 0, "q'": 0})
    film = machine.simulate(1).animate()
    film.draw(len(film.times) - 1)
    left, right, *wheels = film.cast.view.centres
    falls = 10 * (3 - 2 * strands) / (3 + 2 * strands**2) / 2
    assert np.allclose([left[1], right[1]], [-falls, strands * falls])
    assert len(wheels) == pulleys and left[0] < wheels[0][0] < right[0]
    assert wheels[0][1] > max(left[1], right[1])
    ax = axes()
    diagrams.set_up(ax, machine.setup, machine.simulate(1).run)
    assert {text.get_text() for text in ax.texts} == {"$M$", "$m$", "$p$", "$q$", "$g$"}


def test_a_set_up_shows_the_start_height_and_a_given_push_with_its_angle():
    ball = ms.newton(
        bodies={"ball": {"mass": "m"}}, forces=[{"gravity": "g"}, {"force": ["P cos(b)", "P sin(b)"]}]
    )
    ball, ax = ball.given(m=1, g=10, P=3, b=0.5, H=9).starting({"x": 0, "y": "H", "x'": 0, "y'": 0}), axes()
    diagrams.set_up(ax, ball.setup, ball.simulate(1).run)
    assert {"$H$", "$P$", "$b$"} <= {text.get_text() for text in ax.texts}


def test_a_view_moves_the_bob_with_the_artists_it_has():
    pendulum, ax = ms.load("pendulum"), axes()
    scene, motion = pendulum.setup.model.scene, pendulum.simulate(1)
    values = diagrams.scene_values(pendulum.setup, motion.run, np.linspace(0, 1, 5))
    first, last = ({name: np.ravel(value)[i] for name, value in values.items()} for i in (0, -1))
    view = SceneView(ax, scene, first, Frame.around(scene, values), force_scale=0.05)
    count, angle = len(ax.get_children()), motion.at(1)["theta"]
    view.update(last)
    assert np.allclose(view.centres, [(np.sin(angle), -np.cos(angle))])
    assert len(ax.get_children()) == count
