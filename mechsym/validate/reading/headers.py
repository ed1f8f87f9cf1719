"""What a header says: the quantity it names, and its unit."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from mechsym.notation.names import canonical, parts

_TIME_UNITS = {"s", "sec", "secs", "seconds", "ms", "msec", "millis", "us", "µs", "μs", "ns", "min"}
_SUFFIX_UNITS = _TIME_UNITS - {"min"} | {"m", "cm", "mm", "km", "ft", "px", "deg", "degrees", "rad", "rpm"}
_SPELLED_UNITS = {"millis": "ms", "msec": "ms", "mps": "m/s", "kmh": "km/h", "dps": "deg/s", "mph": "mph"}
_BRACKETED = re.compile(r"(?<!\bder)(?<!\bdot)(?<!\bdiff)\s*[(\[（]([^()\[\]（）]*)[)\]）]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|'|[^\W\d_]+")
_ANGLES = {"theta", "phi", "psi", "alpha", "beta", "angle"}
_PLACE = ("pos", "position", "p", "r", "q", "coord", "loc", "location")
_RATE = ("v", "vel", "velocity", "speed", "dot", "rate", "prime", "der", "diff", "u", "d")
_OTHER_QUANTITIES = {"a", "acc", "accel", "acceleration", "f", "force", "momentum", "err", "error", "exact", "delta",
                     "target", "energy", "torque", "total", "step", "dt", "std", "min", "max", "'", *_RATE}  # fmt: skip
COUNTERS = {"frame", "frames", "step", "tick", "n", "i", "iteration"}


class Header(NamedTuple):
    text: str
    name: str
    """The text without its unit."""
    unit: str

    @property
    def words(self) -> list[str]:
        return _words(self.name)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(canonical(name))]


def _unit(written: str) -> str:
    """In a header written in capitals, MM is millimetres."""
    unit = written.strip()
    if unit.isupper() and unit.lower().split("/")[0] in _SUFFIX_UNITS | _TIME_UNITS | _SPELLED_UNITS.keys():
        unit = unit.lower()
    return _SPELLED_UNITS.get(unit, unit)


def read_header(text: str, variables: Sequence[str]) -> Header:
    """Splits "Time (ms)", "x [cm]", "t / s", "y in ft", "vx_m_s" and "rate_deg_s_roll"."""
    if text in variables:
        return Header(text, text, "")
    for bracket in _BRACKETED.finditer(text):
        if not bracket[1].isdigit():
            name = f"{text[: bracket.start()]} {text[bracket.end() :]}".strip()
            return Header(text, name, "" if bracket[1] == "t" else _unit(bracket[1]))
    if after := re.fullmatch(r"(.+?)(?:\s*/\s*(?!d\s?t\b)| in |, )(\S+)", text):
        name, unit = after.groups()
        if _unit(unit).split("/")[0] in _SUFFIX_UNITS:
            return Header(text, name, _unit(unit))
    if text.lower() in ("ms", "millis", "milliseconds"):
        return Header(text, "time", "ms")
    return _with_suffix(text, variables)


def _with_suffix(text: str, variables: Sequence[str]) -> Header:
    words = re.split(r"[_ ]|(?<=[a-z])(?=Ms$|Deg$)", text)
    for at, word in enumerate(map(str.lower, words[1:]), 1):
        if word in _SUFFIX_UNITS | _SPELLED_UNITS.keys() and word not in variables:
            unit, rest = (
                _SPELLED_UNITS.get(word, word),
                [later for later in words[at + 1 :] if later != "per"],
            )
            if rest and rest[0] in ("s", "s2", "sec", "min", "h"):
                unit += "/" + rest.pop(0).replace("2", "^2")
            return Header(text, "_".join(words[:at] + rest), unit)
    return Header(text, text, "")


def is_unit_row(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return all(cell[0] in "([" for cell in filled) or (
        any(cell in _TIME_UNITS | {"-"} for cell in filled)
        and not any(cell.lower() in ("t", "time") for cell in filled)
    )


def _key(name: str) -> str:
    return "".join(_words(name))


def _around(name: str, words: Sequence[str]) -> set[str]:
    return {joined for word in words for joined in (word + _key(name), _key(name) + word)}


def time_names() -> list[set[str]]:
    """The keys that a column of times goes by, the surest first."""
    clocks = {"seconds", "sec", "secs", "elapsed", "timestamp", "clock", "zeit", "temps", "tiempo", "tempo"}
    return [
        {"t"},
        {"time", "times"},
        {"simtime", "elapsedtime", "timeelapsed", "tsim", "ts", *clocks},
        COUNTERS,
    ]


def position_names(name: str, alone: bool) -> list[set[str]]:
    """`alone` says that it is the only coordinate, so that a general word can mean nothing else."""
    general = {"pos", "position", "q", "qpos", "displacement"}
    if name in ("v", "u"):
        general = {"vel", "velocity", "speed"}
    elif name == "omega":
        general = {"w", "angvel", "angularvelocity"}
    elif parts(name).stem in _ANGLES:
        general |= _ANGLES | {"ang", "th"}
    elif alone:
        general |= {"height", "altitude", "alt", "h", "distance", "dist", "angle", "theta"}
        general |= set() if name in ("x", "y", "z") else {"x", "y", "z"}
    numbered = {
        word + _index(name) for word in ("angle", "th") if parts(name).stem in _ANGLES and _index(name)
    }
    return [
        {_key(name)},
        _around(name, _PLACE) | numbered,
        general if alone or name in ("v", "omega") else set(),
    ]


def _index(name: str) -> str:
    return _key(parts(name).digits + parts(name).subscript)


def speed_names(position: str, alone: bool) -> list[set[str]]:
    key, index, turning = _key(position), _index(position), {"omega", "w", "angvel", "angularvelocity"}
    stem = parts(position).stem
    words = turning if stem in _ANGLES else {"v", "vel", "velocity"}
    own = _around(position, _RATE) | {f"d{key}dt", *(f"{index}{word}{_key(stem)}" for word in ("v", "vel"))}
    indexed = {word + (index or key) for word in words}
    general = {"v", "vel", "velocity", "qvel", "qdot", "verticalvelocity", *turning}
    return [{key + "'"}, own, general if alone else indexed]


def rank(header: Header, variable: str, names: Sequence[set[str]]) -> int | None:
    """How surely a header names a variable: 0 is its exact spelling. A body's name may stand beside it."""
    if canonical(header.name) == variable:
        return 0
    words = header.words
    for place, keys in enumerate(names, 1):
        if "".join(words) in keys:
            return place
    for start, end in product(range(len(words)), range(len(words), 0, -1)):
        others = words[:start] + words[end:]
        plain = all(len(word) > 2 and word not in _OTHER_QUANTITIES for word in others if not word.isdigit())
        if start < end and plain and not "".join(others).isdigit() and not (start and end < len(words)):
            for place, keys in enumerate(names, 1 + len(names)):
                if (key := "".join(words[start:end])) in keys - COUNTERS and (
                    len(key) > 1 or key == _key(variable)
                ):
                    return place
    return None
