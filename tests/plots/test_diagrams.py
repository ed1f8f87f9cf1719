import numpy as np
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
    bearings = {label: np.degrees(np.arctan2(*tips[f"${label}$"][::-1])) for label in ("W", "N", "f")}
    assert np.allclose(list(bearings.values()), [-90, 60, 150], atol=12)


def test_a_set_up_names_the_pendulum_s_length_mass_and_angle():
    pendulum, ax = ms.load("pendulum"), axes()
    diagrams.set_up(ax, pendulum.setup, pendulum.simulate(1).run)
    assert {text.get_text() for text in ax.texts} == {"$l$", "$m$", "$g$", r"$\theta$"}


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
