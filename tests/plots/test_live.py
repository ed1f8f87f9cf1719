import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib import pyplot
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import IdentityTransform

import mechsym as ms
from mechsym import shelf
from mechsym.cli import main
from mechsym.front.playing import play

PIXEL = 0.008
"""In metres, at most, for the pendulums here. A mouse points only at whole pixels."""


class Canvas(FigureCanvasAgg):
    """Like a window's, it puts off a full drawing until it is asked for."""

    def draw_idle(self):
        pass


class Player:
    """A person at the live view, who acts only through the canvas's events."""

    def __init__(self, system, figure=None, **options):
        figure = figure or Canvas(Figure((10, 6))).figure
        self.window, self.canvas = play(system, figure=figure, **options), figure.canvas
        self.session, self.panel = self.window.session, self.window.panel

    def __getitem__(self, name):
        return self.session.state[[each.name for each in self.session.setup.model.state].index(name)]

    @property
    def body(self):
        return self.window.screen.cast.view.centres[-1].copy()

    def wait(self, seconds, frames=5):
        for _ in range(frames):
            self.window.tick(seconds / frames)
        assert not self.window.message.get_text()

    def mouse(self, action, point, transform=None):
        x, y = (transform or self.window.screen.ax.transData).transform(point)
        self.canvas.callbacks.process(f"{action}_event", MouseEvent(f"{action}_event", self.canvas, x, y, 1))

    def drag(self, *points):
        self.mouse("button_press", self.body)
        for point in points:
            self.mouse("motion_notify", point)
        self.mouse("button_release", points[-1])

    def click(self, point, transform):
        self.mouse("button_press", point, transform)
        self.mouse("button_release", point, transform)

    def slide(self, slider, value):
        self.click((value, 0.5), slider.ax.get_xaxis_transform())

    def key(self, key, *actions):
        for name in (f"key_{action}_event" for action in actions or ("press", "release")):
            self.canvas.callbacks.process(name, KeyEvent(name, self.canvas, key, 300, 300))


def test_a_dragged_bob_stays_on_its_rod_and_swings_from_where_it_is_let_go():
    player = Player(ms.load("pendulum"))
    player.wait(0.3)
    player.drag((0, -1.2), (-1.2, -0.1), (-0.9, 0.9))
    assert (player["theta"], player["theta'"]) == pytest.approx((-0.75 * np.pi, 0), abs=PIXEL)
    released = player["theta"]
    player.wait(0.5)
    assert player["theta'"] ** 2 / 2 == pytest.approx(9.81 * (np.cos(player["theta"]) - np.cos(released)))
    assert np.allclose(player.body, (np.sin(player["theta"]), -np.cos(player["theta"])))


def test_a_bob_in_the_hand_follows_it_and_leaves_with_its_velocity():
    player = Player(ms.load("spring"))
    player.mouse("button_press", player.body)
    for x in np.linspace(0.3, -0.3, 7):
        player.mouse("motion_notify", (x, -1))
        player.wait(0.1, frames=1)
        assert np.allclose(player.body, (x, -1), atol=PIXEL)
    player.mouse("button_release", (-0.3, -1))
    assert (player.session.t, player["x'"], player["y'"]) == pytest.approx((0, -1, 0), abs=3 * PIXEL)


def test_dragging_and_a_slider_both_keep_a_cartesian_constraint():
    pendulum = ms.lagrange(T="(x'^2 + y'^2)/2", U="10 y", constraints=["x^2 + y^2 = l^2"])
    player = Player(pendulum.given(l=1).starting({"x": 1, "y": 0, "x'": 0, "y'": 0}))
    player.drag((-0.3, -0.4))
    assert (player["x"], player["y"]) == pytest.approx((-0.6, -0.8), abs=2 * PIXEL)
    player.wait(0.2)
    player.slide(player.panel.sliders["l"], 0.5)
    assert np.hypot(player["x"], player["y"]) == pytest.approx(0.5)
    assert player["x"] * player["x'"] + player["y"] * player["y'"] == pytest.approx(0, abs=1e-12)


def test_a_body_cannot_be_dragged_into_the_ground():
    player = Player(ms.load("slide"))
    player.drag((1, -2))
    assert player["x"] > 0 and player["y"] == pytest.approx(-1.5 * np.tanh(player["x"] / 2))
    player.wait(0.2)


def test_a_slider_on_the_start_restarts_and_one_on_a_force_acts_at_once():
    player = Player(ms.load("projectile"))
    player.wait(0.5)
    player.slide(player.panel.sliders["alpha"], 60)
    assert (player.session.t, player["x'"]) == pytest.approx((0, 10))
    player.wait(0.5)
    player.slide(player.panel.sliders["g"], 2)
    player.wait(0.5)
    assert player["y'"] == pytest.approx(300**0.5 - 9.81 / 2 - 1)


def test_a_throw_starts_again_when_it_lands_and_space_pauses_it():
    player = Player(ms.load("projectile"))
    player.wait(2.1, frames=1)
    assert player["x"] == pytest.approx(35.311943)
    player.wait(0.5)
    player.key(" ")
    player.wait(1)
    assert player.session.t == pytest.approx(0.5)


def test_the_ghosts_take_half_and_quarter_steps_however_the_frames_fall():
    player = Player(ms.load("integrators"))
    player.click(player.panel.methods.labels[0].get_window_extent().get_points().mean(0), IdentityTransform())
    player.slide(player.panel.step, -1)
    player.wait(1, frames=7)
    drawn = [view.centres[0, 0] for view in (player.window.screen.cast.view, *player.window.screen.ghosts)]
    assert drawn == pytest.approx([0.5 * ((1 + 2j / n) ** n).real for n in (10, 20, 40)])


def test_the_seeker_turns_toward_the_mouse():
    player = Player(ms.load("seeker"))
    player.mouse("motion_notify", (-10, 0))
    player.wait(1)
    assert (player["x"], player["y"], player["x'"]) == pytest.approx((2, 0, 0), abs=0.02)


def test_the_spaceship_s_keys_hold_and_switch_and_matplotlib_does_not_take_them():
    pyplot.switch_backend("agg")
    figure = pyplot.figure(figsize=(10, 6))
    player = Player(ms.load("spaceship"), figure)
    player.key("g", "press", "press", "release")
    assert not any(line.get_visible() for line in player.window.screen.ax.get_xgridlines())
    player.key("a")
    player.key("up", "press")
    player.wait(1, frames=1)
    player.key("shift+up", "release")
    player.key("g")
    player.wait(1, frames=1)
    assert player["y'"] == pytest.approx(9 + 3 - 1.6)
    player.key("left", "press")
    player.wait(0.25, frames=1)
    assert player["theta"] == pytest.approx(np.pi / 2 + 0.5)
    player.key("q")
    assert not pyplot.fignum_exists(figure.number)


def test_a_collision_stops_the_view_with_its_cause_until_it_is_restarted():
    player = Player(ms.load("orbit"), speed=3000)
    player.drag(player.body)
    player.window.tick(1)
    assert "collision" in player.window.message.get_text()
    player.key("r")
    player.wait(0.1)
    assert player["y"] > 2e6


def test_an_equation_with_no_stated_end_is_played_at_its_own_time_scale():
    fast = ms.equations("x'' = -w^2 x").given(w=1e5).starting({"x": 1, "x'": 0})
    assert 0.2 < Player(fast).window.speed * 1e5 / (2 * np.pi) < 2


def test_with_no_display_the_command_names_the_one_that_makes_a_film():
    pyplot.switch_backend("agg")
    result = CliRunner().invoke(main, ["play", "pendulum", "--set", "theta'=1"])
    assert result.exit_code == 2 and "no display" in result.output
    assert """mechsym simulate pendulum --set "theta'=1" -o motion.gif""" in result.output


@pytest.mark.parametrize("name", shelf.entries())
def test_every_catalogue_entry_plots_films_and_plays_the_same_motion(name):
    system = ms.load(name)
    run = system.simulate()
    ax = run.plot(ax=Figure())
    assert ax.lines and ax.get_xlabel().endswith(")") and ax.get_ylabel().endswith(")")
    film = run.animate(seconds=1, fps=4, width=200)
    assert not np.array_equal(*film.frames([0, 1]))
    player = Player(system)
    player.wait(film.times[1] / player.window.speed, frames=3)
    assert list(player.session.state) == pytest.approx(list(run.at(film.times[1]).values())[1:], rel=1e-8)
