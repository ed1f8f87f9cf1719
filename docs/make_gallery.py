"""Draws docs/images and writes docs/gallery.md, each picture from the code shown beside it.

Run it as: python docs/make_gallery.py
The page of worked solutions is redrawn only if poppler's pdftoppm is installed.
"""

import inspect
import shutil
import subprocess
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import mechsym as ms
from mechsym.plots.live.window import INCHES

DOCS = Path(__file__).parent


def motion_against_time(ax):
    ball = ms.equations("y'' = -g").given(g="9.81 m/s^2").starting({"y": "2 m", "y'": 0})
    ball.impact("y >= 0", restitution=0.8).solve().plot("y", "y'", ax=ax)


def the_area_under_the_velocity(ax):
    ms.load("space-dive").simulate().plot("area", ax=ax)


def paths_in_the_plane(ax):
    ms.load("flyby").simulate().plot(ax=ax)


def a_path_in_space(figure):
    ms.load("magnetic").solve().plot(until="2e-5 s", ax=figure)


def a_path_over_terrain(figure):
    ms.load("terrain").simulate().plot(ax=figure)


def a_phase_portrait(ax):
    ms.load("damped-pendulum").starting({"theta": -6, "theta'": 7.5}).simulate().plot("phase", ax=ax)


def energy(ax):
    ms.load("damped-pendulum").simulate("8 s").plot("energy", ax=ax)


def steppers_against_the_closed_form(ax):
    for method in ("explicit-euler", "semi-implicit-euler"):
        ms.load("integrators").simulate("7 s", method=method, dt="0.1 s").plot("compare", ax=ax)


def error_against_step_size(ax):
    for method in ("semi-implicit-euler", "velocity-verlet", "rk4"):
        ms.load("pendulum").convergence(method, "3 s", dt=0.1 / 2 ** np.arange(6)).plot(ax=ax)


def a_sweep_as_curves(ax):
    throws = {"alpha": np.linspace(0.05, 1.5, 60), "v_0": [[10], [15], [20]]}
    ms.load("projectile").sweep(throws, "y = 0").plot("x", ax=ax)


def a_sweep_as_a_map(ax):
    starts = {"theta": np.linspace(-3, 3, 200), "theta'": np.linspace(-15, 15, 150)[:, None]}
    ms.load("damped-pendulum").sweep(starts, "10 s").plot("theta", ax=ax)


def a_spring_with_its_forces():
    return ms.load("spring").simulate("5 s").animate(width=480)


def a_slide_with_friction():
    return ms.load("slide").simulate().animate(width=480)


def a_body_that_turns():
    return ms.load("spinning-box").simulate().animate(width=480)


def a_system_given_only_by_its_energies():
    double = ms.lagrange(T="a'^2 + b'^2/2 + a' b' cos(a - b)", U="-20 cos(a) - 10 cos(b)")
    return double.starting({"a": 2, "b": 1, "a'": 0, "b'": 0}).simulate(5).animate(width=480)


PLOTS = (
    motion_against_time,
    the_area_under_the_velocity,
    paths_in_the_plane,
    a_path_in_space,
    a_path_over_terrain,
    a_phase_portrait,
    energy,
    steppers_against_the_closed_form,
    error_against_step_size,
    a_sweep_as_curves,
    a_sweep_as_a_map,
)
FILMS = (
    a_spring_with_its_forces,
    a_slide_with_friction,
    a_body_that_turns,
    a_system_given_only_by_its_energies,
)


def cover():
    """The README's picture: one throw in a vacuum and in air, with a dot every quarter of a second."""
    shot = (
        ms.equations("m x'' = -c hypot(x', y') x'", "m y'' = -m g - c hypot(x', y') y'")
        .given(m="145 g", g="9.81 m/s^2", v_0="30 m/s", alpha="45 deg")
        .starting({"x": 0, "y": 0, "x'": "v_0 cos(alpha)", "y'": "v_0 sin(alpha)"})
    )
    ax = Figure((8, 2.9), layout="constrained").add_subplot()
    cases = (("in a vacuum", "0 kg/m", "#2166ac", "#edf3fa"), ("in air", "0.0013 kg/m", "#d6604d", "#fcebe4"))
    for name, drag, colour, tint in cases:
        flight = shot.given(c=drag).simulate("y = 0")
        flight.plot(ax=ax, color=colour, linewidth=2, label=f"{name}: lands at {flight.end['x']:.1f} m")
        dots = flight.at(np.arange(0, flight.span[1], 0.25))
        ax.plot(dots["x"], dots["y"], "o", color=colour, markersize=5, markeredgecolor="white", zorder=3)
        ax.fill_between(*ax.lines[-2].get_data(), color=tint, linewidth=0, zorder=0)
    ax.set(xlim=(-1, 95), ylim=(0, 30))
    return ax.figure


def live_view():
    canvas = FigureCanvasAgg(Figure(INCHES, dpi=85))
    window = ms.load("spaceship").play(method="explicit-euler", dt="0.5 s", figure=canvas.figure)
    for _ in range(130):
        window.tick(0.1)
    return np.asarray(canvas.buffer_rgba())


def worked_page():
    with TemporaryDirectory() as folder:
        heading = {"title": "Forces and friction", "course": "Mechanics I"}
        ms.worksheet("slope", path=f"{folder}/sheet.pdf", key=True, **heading)
        command = ["pdftoppm", "-png", "-r", "100", "-f", "2", "-singlefile", "sheet-key.pdf", "page"]
        subprocess.run(command, cwd=folder, check=True)
        return np.asarray(Image.open(f"{folder}/page.png"))[50:-75, 50:-50]


def rendered(figure, dpi):
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def save_small(pixels, name):
    image = Image.fromarray(pixels).convert("RGB").quantize(200, Image.Quantize.MAXCOVERAGE)
    image.save(DOCS / "images" / name, optimize=True)


def section(example, file):
    title = example.__name__.replace("_", " ").capitalize()
    code = textwrap.dedent(inspect.getsource(example).partition("\n")[2]).replace("return ", "")
    return f"## {title}\n\n![{title}](images/{file})\n\n```py\n{code}```\n"


def main():
    matplotlib.rcdefaults()
    (DOCS / "images").mkdir(exist_ok=True)
    sections = []
    for example in (*PLOTS, *FILMS):
        file = example.__name__.replace("_", "-") + (".gif" if example in FILMS else ".png")
        if example in FILMS:
            example().save(DOCS / "images" / file)
        else:
            figure = Figure((6, 4), layout="constrained")
            example(figure if "figure" in inspect.signature(example).parameters else figure.add_subplot())
            save_small(rendered(figure, 100), file)
        sections.append(section(example, file))
    save_small(rendered(cover(), 170), "projectile.png")
    save_small(live_view(), "live-view.png")
    if shutil.which("pdftoppm"):
        save_small(worked_page(), "worksheet.png")
    heading = (
        "# Gallery\n\n`python docs/make_gallery.py` makes this page and its images. [Pictures](pictures.md) has the\n"
        "options. `ax` is a matplotlib Axes and `figure` a Figure; leave them out for a new figure.\n"
    )
    (DOCS / "gallery.md").write_text("\n".join([heading, *sections]), encoding="utf-8")


if __name__ == "__main__":
    main()
