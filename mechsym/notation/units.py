"""Values with units: exactly one number, then one unit, converted once to exact SI."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Literal

import sympy
from sympy import Expr
lazy import pint

from mechsym.errors import MechsymError
from mechsym.notation import dimension as dimensions
from mechsym.notation import foreign, parse
from mechsym.notation.dimension import Dimension
from mechsym.notation.grammar import FROM_SUPERSCRIPT, SUPERSCRIPTS

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_POWER_OF_TEN = rf"\s*[×x*·]\s*10(?:(?:\^|\*\*)\(?[-+−]?[0-9]+\)?|[{SUPERSCRIPTS}]+)"
_PI = r"(?:pi\b|π)"
_NUMBER = re.compile(
    rf"\s*[-+−]?(?:{_DECIMAL}(?:{_POWER_OF_TEN})?(?:\s*\*?\s*{_PI})?|{_PI})(?:\s*/\s*{_DECIMAL})?"
)
_FACTOR = re.compile(r"\s*(?:(/|\bper\b)|[*·⋅.()]|1(?=\s*/)|([A-Za-zµμ°%_]+)(?:\^?\(?(-?[0-9]{1,2})\)?)?)")
_ARC = re.compile(
    r"""\s*([-−]?)([0-9]+)\s*°\s*([0-9]+(?:\.[0-9]+)?)\s*['′](?:\s*([0-9]+(?:\.[0-9]+)?)\s*["″])?\s*"""
)
_SPELLINGS = {"Nm": "N m", "Ns": "N s", "Nms": "N m s", "kgm": "kg m", "kmh": "km/h", "rpm": "rev/min"}
_TWO_READINGS = {
    r"\btons?\b": "A ton may be 1000 kg or 2000 lb: write tonne, kg or lb.",
    r"\bms\^?-": "ms is a millisecond: write m/s or m/s^2.",
}
_TURN = 2 * sympy.pi
_ANGLES = {"rad radian": sympy.S.One, "deg ° degree": _TURN / 360, "rev turn revolution": _TURN}
# These cover most textbook problems, which then do not wait half a second for pint to start.
_COHERENT = {name: Dimension.of(**{name: 1}) for name in dimensions.BASE_UNITS} | {  # type: ignore[arg-type]
    "N": dimensions.FORCE,
    "J": dimensions.ENERGY,
    "C": dimensions.CHARGE,
}
_MULTIPLES = {
    "g": (1, 1000, "kg"),
    "km": (1000, 1, "m"),
    "cm": (1, 100, "m"),
    "min": (60, 1, "s"),
    "h": (3600, 1, "s"),
}
# Short symbols outside this list are far more often parameters: l is a length here, not a litre.
_SHORT = frozenset(
    "mg mm um µm μm nm pm ms us µs μs ns hr yr au ft in yd mi lb oz mN kN MN kJ MJ mJ eV W kW MW "  # noqa: SIM905
    "hp Pa kPa MPa GPa Hz kHz MHz V mV kV T mT uT µT μT mC uC µC μC nC pC mA mH uF µF μF nF pF "
    "ohm mph kph lbf kgf psi bar atm keV MeV sec day g0 dyn erg %".split()
)
_BASES = ("[mass]", "[length]", "[time]", "[current]", "[temperature]")


@dataclass(frozen=True)
class Quantity:
    value: Expr
    """Exact, in SI."""
    dimension: Dimension
    unit: str
    """As it was written."""
    counts: Literal["", "cycles", "radians"] = ""
    """Hz and rad/s have one dimension, and differ by 2π."""


def quantity(value: Any) -> Quantity | None:
    """Text such as "72 km/h", or a pint quantity from any registry. None for anything else."""
    if isinstance(value, str):
        return _typed_quantity(value) if len(value) < 200 else None
    if not (hasattr(value, "magnitude") and hasattr(value, "units")):
        return None
    if not foreign.is_number(value.magnitude):
        raise MechsymError(f"A single number is needed, not {value}.")
    factors = [(name, Fraction(power)) for name, power in value.unit_items()]
    one = _combined(factors, f"{value.units:~}", strict=False)
    if one is None:
        raise MechsymError(
            f"{value.units} is not a unit of mechanics that mechsym knows: give the value in SI."
        )
    return replace(one, value=one.value * foreign.exact(value.magnitude))


@lru_cache(maxsize=4096)
def _typed_quantity(text: str) -> Quantity | None:
    if (arc := _ARC.fullmatch(text)) and (degree := _unit("deg")):
        size = sum(sympy.Rational(part or 0) / 60**place for place, part in enumerate(arc.groups()[1:]))
        return replace(degree, value=degree.value * (-size if arc[1] else size))
    number = _NUMBER.match(text)
    one = number and _unit(text[number.end() :].strip())
    if not (number and one):
        return None
    return replace(one, value=one.value * parse.formula(number[0].replace("x", "×")))


def unit(text: str) -> Quantity:
    """One of the unit `text`."""
    one = _unit(text.strip())
    if one is None:
        raise MechsymError(f"{text!r} is not a unit that mechsym knows. Try SI, as in m/s^2.")
    return one


def _unit(written: str) -> Quantity | None:
    text = re.sub(f"[{SUPERSCRIPTS}]+", lambda power: "^" + power[0].translate(FROM_SUPERSCRIPT), written)
    text = text.replace("**", "^").replace("−", "-").replace("g0", "standard_gravity")
    for pattern, why in _TWO_READINGS.items():
        if re.search(pattern, text):
            raise MechsymError(f"The unit {written} has two readings. {why}")
    text = re.sub(r"[A-Za-z]+", lambda word: _SPELLINGS.get(word[0], word[0]), text)
    factors, position, side = [], 0, 1
    while position < len(text):
        match = _FACTOR.match(text, position)
        if match is None:
            return None
        position = match.end()
        # Everything after a slash is below the line: kg/m s is kg/(m s).
        side = -1 if match[1] else side
        if match[2]:
            factors.append((match[2], Fraction(side * int(match[3] or 1))))
    return _combined(factors, written, strict=True) if factors else None


def _combined(factors: list[tuple[str, Fraction]], written: str, strict: bool) -> Quantity | None:
    value, dimension, counts = sympy.S.One, dimensions.NUMBER, set()
    for name, power in factors:
        one = _named(name, strict)
        if one is None:
            return None
        value *= one.value ** sympy.Rational(power.numerator, power.denominator)
        dimension *= one.dimension**power
        counts.add(one.counts)
    if dimension == dimensions.ENERGY and len(factors) == 2 and all(power == 1 for _, power in factors):
        dimension = dimensions.TORQUE
    is_rate = dimension == dimensions.ANGULAR_RATE
    return Quantity(value, dimension, written, max(counts) if is_rate else "")


@cache
def _named(name: str, strict: bool) -> Quantity | None:
    if name in _COHERENT:
        return Quantity(sympy.S.One, _COHERENT[name], name)
    if name in _MULTIPLES:
        top, bottom, base = _MULTIPLES[name]
        return Quantity(sympy.Rational(top, bottom), _COHERENT[base], name)
    for spellings, radians in _ANGLES.items():
        if name.removesuffix("s") in spellings.split():
            return Quantity(radians, dimensions.ANGLE, name, "radians")
    if name == "gauss":  # pint's own is of the Gaussian system, with other dimensions.
        return replace(unit("T"), value=sympy.Rational(1, 10_000), unit=name)
    if name == "revolutions_per_minute":
        return _unit("rpm")
    if strict and len(name) < 4 and name not in _SHORT and name != "AU":
        return None
    return _from_pint("au" if name == "AU" else name.replace("μ", "µ"))


def _from_pint(name: str) -> Quantity | None:
    registry = _registry()
    try:
        one = registry.Quantity(Fraction(1), registry.get_name(name))
        base, zero = one.to_base_units(), (0 * one).to_base_units()
    except pint.PintError:
        return None
    powers = dict(base.dimensionality)
    # Only lengths, masses and the like: not the Greek names that pint has for constants.
    if zero.magnitude or powers.keys() - set(_BASES) or (not powers and name not in ("%", "percent")):
        return None
    dimension = Dimension(tuple(Fraction(powers.get(key, 0)) for key in _BASES))
    return Quantity(
        foreign.exact(base.magnitude), dimension, name, "cycles" if "hertz" in str(one.units) else ""
    )


@cache
def _registry() -> Any:
    return pint.UnitRegistry(non_int_type=Fraction)
