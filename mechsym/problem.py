"""Problem files: TOML that states a problem and its questions, and never an answer."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from mechsym import shelf
from mechsym.derive.equations import equations_model
from mechsym.errors import MechsymError, suggestion
from mechsym.model.binding import by_name
from mechsym.model.events import Cap, Event, Impact, Jump, Wrap
from mechsym.model.model import Model
from mechsym.model.problem import KINDS, Control, Part, Problem
from mechsym.model.question import Question
from mechsym.model.setup import Statement
from mechsym.notation import parse
from mechsym.notation.grammar import NotationError
from mechsym.notation.names import canonical
lazy from mechsym.derive.hamilton import hamilton_model
lazy from mechsym.derive.lagrange import lagrange_model
lazy from mechsym.derive.newton import KEYS, newton_model

FORMAT = 1
_MOST_POINTS = 1000

_VALUE = (str, int, float)
_LAGRANGE = {
    "T": _VALUE,
    "U": _VALUE,
    "L": _VALUE,
    "dissipation": _VALUE,
    "constraints": list,
    "coords": list,
    "forces": dict,
}
_COMMON = {
    "format": int,
    "title": str,
    "statement": str,
    "until": _VALUE,
    "require": list,
    "pointer": list,
    **dict.fromkeys(["given", "starting", "define"], dict),
    **dict.fromkeys(["ask", "keys", "impacts", "resets", "wraps", "caps"], list),
}
_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    list: "a list",
    dict: "a table",
    bool: "true or false",
}


def read_problem(path: Path) -> Problem:
    table = shelf.read_toml(path)
    with located(path):
        return _problem(table)


@contextmanager
def located(path: Path) -> Iterator[None]:
    """Puts the file's name, and the line of a faulty formula, before any refusal."""
    try:
        yield
    except MechsymError as error:
        place = str(path)
        if isinstance(error, NotationError) and error.formula:
            before, found, _ = path.read_text(encoding="utf-8-sig").partition(f'"{error.formula}"')
            place += f", line {before.count(chr(10)) + 1}" if found else ""
        error.args = (f"{place}: {error}",)
        raise


def _checked(
    table: Any, types: Mapping[str, Any], where: str, required: Collection[str] = ()
) -> dict[str, Any]:
    """The table with its keys in our letter case, once every key is known and holds the right type."""
    if not isinstance(table, Mapping):
        raise MechsymError(f"{where} must be a table of keys and values, not {table!r:.60}.")
    folded = {key.lower(): key for key in types}
    checked = {}
    for written, value in table.items():
        key = folded.get(str(written).lower())
        if key is None or key in checked:
            advice = "It is there twice." if key else suggestion(str(written), types)
            raise MechsymError(f"{where} cannot have the key {written}. {advice}")
        if not isinstance(value, types[key]) or (isinstance(value, bool) and types[key] is not bool):
            raise MechsymError(
                f"In {where}, {key} must be {_TYPE_NAMES.get(types[key], 'a number or text')}, not {value!r:.60}."
            )
        checked[key] = value
    for key in (key for key in required if key not in checked):
        raise MechsymError(f"{where} needs the key {key}.")
    return checked


def _problem(raw: Mapping[str, Any]) -> Problem:
    _check_format(raw)
    physics = _physics_keys({key.lower() for key in raw})
    table = _checked(raw, {**_COMMON, **physics}, "A problem file")
    given, ranges = _given(table.get("given", {}))
    parts = tuple(read_part(ask, f"[[ask]] number {n}") for n, ask in enumerate(table.get("ask", ()), 1))
    questions = [*_texts([table.get(key) for key in ("ask", "statement", "until", "require")])]
    statement = Statement(
        model=_model({key: table[key] for key in physics if key in table}),
        given=given,
        starting=by_name(table.get("starting", {})),
        events=tuple(_events(table)),
        define=by_name(table.get("define", {})),
        mentioned=frozenset(_words(questions) & given.keys()),
    )
    return Problem(
        statement,
        title=table.get("title", ""),
        text=table.get("statement", ""),
        ranges=ranges,
        require=tuple(table.get("require", ())),
        parts=parts,
        until=table.get("until"),
        controls=tuple(_control(entry) for entry in table.get("keys", ())),
        pointer=tuple(parse.name(name).name for name in table.get("pointer", ())),
    )


def _check_format(raw: Mapping[str, Any]) -> None:
    version = next((value for key, value in raw.items() if key.lower() == "format"), None)
    if version is None:
        raise MechsymError(f"A problem file begins with its format version. Add the line: format = {FORMAT}")
    if not isinstance(version, int | float):
        raise MechsymError(f"The format version is a number, without quotes: format = {FORMAT}")
    if version != FORMAT:
        raise MechsymError(
            f"This file has format {version!r}, and this mechsym reads format {FORMAT}. Update mechsym."
        )


def _physics_keys(present: set[str]) -> Mapping[str, Any]:
    if "equations" in present:
        return {"equations": (list, str)}
    if "h" in present:
        return {"H": _VALUE, "coords": dict}
    if present & {"t", "l"}:
        return _LAGRANGE
    # The other routes' keys are listed so that a misspelt one is suggested.
    return dict.fromkeys([*KEYS, "equations"], object)


def _model(physics: dict[str, Any]) -> Model:
    if "equations" in physics:
        listed = physics["equations"]
        return equations_model([listed] if isinstance(listed, str) else listed)
    if "H" in physics:
        return hamilton_model(physics["H"], physics.get("coords", {}))
    if physics.keys() & {"T", "L"}:
        return lagrange_model(**physics)
    if "bodies" not in physics:
        raise MechsymError(
            "The file states no physics. Above the first [table], give equations, T and U, L or H; or add [bodies]."
        )
    return newton_model(**physics)


def _given(table: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, tuple[Any, Any]]]:
    given, ranges = by_name(table), {}
    for name, entry in given.items():
        if isinstance(entry, dict):
            entry = _checked(entry, {"value": _VALUE, "vary": list}, f"[given] {name}", required=["value"])
            given[name] = entry["value"]
            if "vary" in entry:
                ranges[name] = _pair(entry["vary"], f"[given] {name}: vary")
    return given, ranges


def _pair(ends: list[Any], where: str) -> tuple[Any, Any]:
    if len(ends) != 2:
        raise MechsymError(f"{where} needs a lowest and a highest value, not {ends!r:.60}.")
    return ends[0], ends[1]


def read_part(table: Any, where: str = "A question") -> Part:
    """One [[ask]] table."""
    asking = {field.name: _question_type(field.default, str(field.type)) for field in fields(Question)}
    setting = {"text": str, "points": (int, float), "kind": str}
    entry = _checked(table, asking | setting, where, required=["find"])
    if entry.get("kind", KINDS[0]) not in KINDS:
        raise MechsymError(f"{where} has the kind {entry['kind']}. {suggestion(entry['kind'], KINDS)}")
    if not 0 <= entry.get("points", 0) <= _MOST_POINTS:
        raise MechsymError(f"{where} has {entry['points']} points; they must be from 0 to {_MOST_POINTS}.")
    if isinstance(entry["find"], int | float):
        raise MechsymError(
            f"""{where} asks for the number {entry["find"]}. Name a quantity, as in find = "x"."""
        )
    question = Question(**{key: value for key, value in entry.items() if key in asking})
    return Part(question, **{key: value for key, value in entry.items() if key in setting})


def _question_type(default: Any, annotation: str) -> Any:
    if isinstance(default, int):
        return type(default)
    return dict if "Mapping" in annotation else _VALUE if "Any" in annotation else str


def _control(table: Any) -> Control:
    types = {"key": str, "parameter": str, "value": _VALUE, "toggle": bool}
    return Control(**_checked(table, types, "[[keys]]", required=["key", "parameter", "value"]))


def _events(table: Mapping[str, Any]) -> Iterator[Event]:
    def entries(key: str, **types: Any) -> Iterator[list[Any]]:
        for raw in table.get(key, ()):
            entry = _checked(raw, {**types, "if": str}, f"[[{key}]]", required=types)
            yield [entry.get(name) for name in (*types, "if")]

    yield from (Impact(*entry) for entry in entries("impacts", wall=str, restitution=_VALUE))
    yield from (
        Jump(when, by_name(values), active) for when, values, active in entries("resets", when=str, set=dict)
    )
    for coordinate, between, active in entries("wraps", coordinate=str, between=list):
        yield Wrap(coordinate, *_pair(between, "[[wraps]]: between"), active)
    yield from (Cap(*entry) for entry in entries("caps", speed=str, at=_VALUE))


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, list | dict):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _texts(item)


def _words(texts: list[str]) -> set[str]:
    return {canonical(word) for text in texts for word in re.findall(r"[^\W\d]\w*", text)}
