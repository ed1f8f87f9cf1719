"""Plots, films and the live view, beside the plain matplotlib that a user would otherwise write."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation, PillowWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import mechsym as ms
from benchmarks.measure import Row, best_time
from mechsym.plots.live.window import INCHES

_FRAMES = 60


def _ours(subject: Any, *names: str) -> None:
    subject.plot(*names, ax=Figure(layout="constrained")).figure.savefig(io.BytesIO(), dpi=150)


def _plain(across: np.ndarray, up: np.ndarray) -> None:
    ax = Figure(layout="constrained").add_subplot(xlabel="$x$ (m)", ylabel="$y$ (m)")
    ax.plot(across, up)
    ax.figure.savefig(io.BytesIO(), dpi=150)


def _plots() -> Iterator[Row]:
    pendulum = ms.load("pendulum")
    for steps in (10**3, 10**4, 10**6, 10**7):
        run = pendulum.simulate(steps / 50, method="velocity-verlet", dt=0.02)
        for kind, across, up in (("time", "t", "theta"), ("phase", "theta", "theta'")):
            peer = best_time(partial(_plain, run[across], run[up]), 2) if steps < 10**7 else None
            seconds = best_time(partial(_ours, run, kind), 2)
            yield Row(f"{kind} plot to PNG", f"{steps:,} steps", seconds, "Axes.plot" * bool(peer), peer)
    for side in (100, 316):
        throws = {"alpha": np.linspace(0.1, 1.5, side), "v_0": np.linspace(5, 30, side)[:, None]}
        sweep = ms.load("projectile").sweep(throws, "y = 0")
        yield Row("sweep map to PNG", f"{side**2:,} runs", best_time(partial(_ours, sweep)))


def _our_film(run: Any, seconds: int, path: Path) -> None:
    run.animate(seconds=seconds).save(path)


def _usual_film(run: Any, seconds: int, path: Path) -> None:
    """The same frames, through matplotlib's own writer."""
    film = run.animate(seconds=seconds)
    FuncAnimation(film.figure, film.draw, len(film.times)).save(path, PillowWriter(25))


def _films() -> Iterator[Row]:
    run = ms.load("spring").simulate()
    with TemporaryDirectory() as folder:
        for seconds in (3, 30):
            ours, usual = (
                best_time(partial(make, run, seconds, Path(folder, "film.gif")), 1)
                for make in (_our_film, _usual_film)
            )
            yield Row("film to GIF", f"{25 * seconds + 1} frames", ours, "FuncAnimation", usual)


def _chain(links: int) -> Any:
    pairs = [(i, j) for i in range(links) for j in range(links)]
    kinetic = " + ".join(f"{links - max(i, j)} a{i}' a{j}' cos(a{i} - a{j})/2" for i, j in pairs)
    potential = " ".join(f"- {links - i} g cos(a{i})" for i in range(links))
    start = {f"a{i}{prime}": 0 if prime else 1 for i in range(links) for prime in ("", "'")}
    return ms.lagrange(T=kinetic, U=potential).given(g=9.81).starting(start)


def _live() -> Iterator[Row]:
    cases = {
        "pendulum": (ms.load("pendulum"), {}),
        "spaceship with ghosts": (ms.load("spaceship"), {"method": "semi-implicit-euler"}),
        "10 links": (_chain(10), {"until": 5}),
    }
    for size, (system, options) in cases.items():
        window = system.play(figure=FigureCanvasAgg(Figure(INCHES)).figure, **options)
        seconds = best_time(lambda tick=window.tick: [tick() for _ in range(_FRAMES)]) / _FRAMES
        yield Row("live view, one frame", size, seconds, note="off screen")


def rows() -> Iterator[Row]:
    yield from _plots()
    yield from _films()
    yield from _live()
