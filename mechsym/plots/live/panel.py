"""The controls beside the live view: sliders for parameters, the method, its step, and the ghosts."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.widgets import CheckButtons, RadioButtons, Slider
from sympy import Symbol

from mechsym.errors import MechsymError
from mechsym.model.reading import likely_dimension
from mechsym.model.setup import Setup
from mechsym.notation import units
from mechsym.notation.printing import number_text
from mechsym.numeric.kernel import Stepping
from mechsym.numeric.methods import METHODS
from mechsym.numeric.options import number
from mechsym.plots.cast import TRAIL
from mechsym.plots.curves import typeset
from mechsym.plots.live.keys import parameter_named

MOST_SLIDERS = 10
_LEFT, _WIDTH, _ROW = 0.725, 0.135, 0.042


class Range(NamedTuple):
    """In SI."""

    low: float
    high: float


def slider_ranges(setup: Setup, stated: Mapping[str, Any], hidden: set[Symbol]) -> dict[Symbol, Range]:
    """The parameters with a stated range, and then the others that the motion depends on."""
    ranges = {}
    acting = {
        *setup.model.parameters,
        *(name for start in setup.start.values() for name in start.free_symbols),
    }
    for source, ends in stated.items():
        name = parameter_named(setup, source, "A slider")
        if not (isinstance(ends, tuple | list) and len(ends) == 2):
            raise MechsymError(f"The slider for {name} needs its two ends, such as (1, 5); not {ends!r}.")
        values = [
            setup.floats[name],
            *(number(setup, end, likely_dimension(setup, name), source) for end in ends),
        ]
        if name in acting and min(values) < max(values):
            ranges[name] = Range(min(values), max(values))
    for name in sorted(acting - ranges.keys(), key=lambda name: (name in setup.labels, name.name)):
        value = setup.floats[name]
        ranges[name] = Range(*sorted((value / 10, 2 * value))) if value else Range(0, 1)
    return dict([item for item in ranges.items() if item[0] not in hidden][:MOST_SLIDERS])


class Panel:
    """Calls `on_value(name, value in SI)` and `on_stepping(stepping, ghosts)`. `frame` is the time of one."""

    def __init__(
        self,
        figure: Figure,
        setup: Setup,
        ranges: Mapping[Symbol, Range],
        stepping: Stepping,
        ghosts: bool,
        frame: float,
        on_value: Callable[[Symbol, float], None],
        on_stepping: Callable[[Stepping, bool], None],
    ) -> None:
        self._figure, self._top = figure, 0.97
        self._stepping, self._on_stepping = stepping, on_stepping
        self._time_unit = "s" if setup.dimensions else ""
        self.sliders = {
            name.name: self._parameter(setup, name, ends, on_value) for name, ends in ranges.items()
        }
        self._top -= _ROW / 2
        names = [name for name, method in METHODS.items() if setup.model.positions or not method.split]
        chosen = names.index(stepping.method.name)
        box = self._next(0.028 * len(names), wide=True)
        self.methods = RadioButtons(box, names, chosen, useblit=False, label_props={"size": [8.5]})
        power = math.log10(stepping.dt or frame)
        ends = min(power, math.log10(frame) - 1.5), max(power, math.log10(frame) + 1.5)
        self.step = _slider(self._next(_ROW), "step", *ends, power)
        words = ["ghosts at ½ and ¼ step"]
        self.ghosts = CheckButtons(
            self._next(_ROW, wide=True), words, [ghosts], useblit=False, label_props={"size": [9]}
        )
        self._show_step()
        self.methods.on_clicked(self._choose)
        self.step.on_changed(self._choose)
        self.ghosts.on_clicked(self._choose)

    def _next(self, height: float, wide: bool = False) -> Axes:
        self._top -= height
        left, width = (0.67, 0.26) if wide else (_LEFT, _WIDTH)
        return self._figure.add_axes((left, self._top, width, height), frame_on=False)

    def _parameter(self, setup: Setup, name: Symbol, ends: Range, on_value: Callable[..., None]) -> Slider:
        """It works in the unit that the value was written in."""
        written = setup.written_units.get(name)
        size = float(units.unit(written).value) if written else 1.0
        unit = (
            written.replace("^2", "²").replace("^3", "³") if written else str(setup.dimensions.get(name, ""))
        )
        slider = _slider(
            self._next(_ROW), typeset(name), ends.low / size, ends.high / size, setup.floats[name] / size
        )
        show = partial(_show, slider, unit)
        show(slider.val)
        slider.on_changed(show)
        slider.on_changed(lambda value: on_value(name, value * size))
        return slider

    def _show_step(self) -> None:
        if METHODS[self.methods.value_selected].estimate:
            self.step.valtext.set_text("adaptive")
        else:
            _show(self.step, self._time_unit, 10**self.step.val)

    def _choose(self, _: Any) -> None:
        self._show_step()
        stepping = replace(self._stepping, method=METHODS[self.methods.value_selected], dt=10**self.step.val)
        self._on_stepping(stepping, self.ghosts.get_status()[0])


def _slider(ax: Axes, label: str, low: float, high: float, value: float) -> Slider:
    slider = Slider(ax, label, low, high, valinit=value, valfmt="%g", initcolor="0.4", color=TRAIL)
    slider.label.set(math_fontfamily="cm", x=-0.08)
    slider.valtext.set(size=8.5, parse_math=False, x=1.07)
    return slider


def _show(slider: Slider, unit: str, value: float) -> None:
    slider.valtext.set_text(f"{number_text(value, 3)} {unit}".rstrip())
