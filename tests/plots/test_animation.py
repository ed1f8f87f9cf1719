import base64
import re

import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch
from PIL import Image, ImageSequence

import mechsym as ms

BODY = (0xC6, 0xDB, 0xEF)


def centres(film, index):
    film.draw(index)
    return film.cast.view.centres


def test_the_ball_in_a_saved_film_is_where_the_parabola_puts_it(tmp_path):
    film = ms.load("projectile").solve().animate(seconds=1, fps=10, forces=False)
    film.save(tmp_path / "throw.gif")
    with Image.open(tmp_path / "throw.gif") as gif:
        frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
        assert len(frames) == 11 and gif.info["duration"] == 100
    for t, frame in zip(np.linspace(0, 20 / 9.81, 11), frames, strict=True):
        rows, columns = np.nonzero((frame == BODY).all(axis=2))
        assert (frame[0, 0] == 255).all()
        drawn = film.ax.transData.inverted().transform((np.median(columns), len(frame) - np.median(rows)))
        assert np.allclose(drawn, (300**0.5 * t, 10 * t - 9.81 * t**2 / 2), atol=0.3)
    shown = re.search('base64,(.*)"', film._repr_html_())[1]
    assert base64.b64decode(shown) == (tmp_path / "throw.gif").read_bytes()


def test_the_arrows_on_a_sliding_block_add_up_along_the_slope():
    film = ms.load("slope").simulate().animate()
    film.draw(10)
    weight, normal, friction = np.diff(film.cast.view.force_ends, axis=1)[:, 0]
    downhill = np.array([3**0.5, -1]) / 2
    assert np.allclose((weight + normal + friction) / -weight[1], downhill * (0.5 - 0.1 * 3**0.5))


def test_a_mass_that_cancels_needs_no_value_and_its_weight_is_not_drawn():
    ball = ms.newton(bodies={"ball": {"mass": "m", "coordinates": ["x", "y"]}}, forces=[{"gravity": "g"}])
    film = ball.given(g=10).starting({"x": 0, "y": 0, "x'": 1, "y'": 0}).solve().animate(until=2)
    assert np.allclose(centres(film, -1), [(2, -20)])
    assert not film.ax.findobj(FancyArrowPatch)


def test_a_double_pendulum_given_by_its_energies_is_drawn_as_a_chain_in_proportion():
    system = ms.lagrange(T="a'^2 + b'^2/8 + a' b' cos(a - b)/2", U="-20 cos(a) - 5 cos(b)")
    first, second = centres(system.starting({"a": 1, "b": 2, "a'": 0, "b'": 0}).simulate(1).animate(), 0)
    assert np.allclose(first, 2 * np.array([np.sin(1), -np.cos(1)]))
    assert np.allclose(second - first, [np.sin(2), -np.cos(2)])


def test_an_angle_measured_from_the_top_is_drawn_from_the_top():
    toppling = ms.equations("theta'' = sin(theta)").starting({"theta": 0.1, "theta'": 0})
    assert np.allclose(centres(toppling.simulate(1).animate(), 0), [(np.sin(0.1), np.cos(0.1))])


def test_polar_coordinates_are_drawn_as_the_circle_that_they_describe():
    orbit = ms.lagrange(T="(r'^2 + r^2 phi'^2)/2", U="-8/r").starting({"r": 2, "phi": 0, "r'": 0, "phi'": 1})
    assert np.allclose(centres(orbit.simulate(2).animate(), -1), [(2 * np.cos(2), 2 * np.sin(2))])


def test_a_bouncing_ball_gets_its_floor_and_a_graph():
    ball = ms.equations("y'' = -10").starting({"y": 1, "y'": 0}).impact("y >= 0.25", 0.5)
    film = ball.simulate(1).animate()
    assert np.allclose(film.cast.view.surface_lines[0][:, 1], 0.25)
    assert [ax.get_xlabel() for ax in film.figure.axes] == ["", "$t$"]


@pytest.mark.parametrize(
    ("options", "name", "message"),
    [({"fps": 0}, "a.gif", "fps"), ({"seconds": 600}, "a.gif", "too many"), ({}, "a.mp4", r"\.gif")],
)
def test_a_film_that_cannot_be_made_says_why_and_leaves_no_file(options, name, message, tmp_path):
    with pytest.raises(ms.MechsymError, match=message):
        ms.load("projectile").simulate().animate(**options).save(tmp_path / name)
    assert not list(tmp_path.iterdir())
