"""Physical dimensions, and the SI unit that a book would print for each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

BASE_UNITS = ("kg", "m", "s", "A", "K")


@dataclass(frozen=True)
class Dimension:
    """Exponents of the base units. `angular` only changes the printed unit: it adds rad, and makes J into N m."""

    exponents: tuple[Fraction, ...]
    angular: bool = field(default=False, compare=False)

    @staticmethod
    def of(kg: int = 0, m: int = 0, s: int = 0, A: int = 0, K: int = 0, angular: bool = False) -> Dimension:
        return Dimension(tuple(map(Fraction, (kg, m, s, A, K))), angular)

    def __mul__(self, other: Dimension) -> Dimension:
        exponents = tuple(a + b for a, b in zip(self.exponents, other.exponents, strict=True))
        only_time = not any(exponents[:2] + exponents[3:]) and exponents[2] <= 0
        return Dimension(exponents, only_time and self.angular != other.angular)

    def __truediv__(self, other: Dimension) -> Dimension:
        return self * other**-1

    def __pow__(self, power: int | Fraction) -> Dimension:
        return Dimension(tuple(a * power for a in self.exponents), self.angular and power == 1)

    @property
    def factors(self) -> tuple[tuple[str, Fraction], ...]:
        """The unit as (SI symbol, power) pairs, such as (("N", 1), ("m", -1))."""
        if self.angular and self == ENERGY:
            return (("N", Fraction(1)), ("m", Fraction(1)))
        powers: Mapping[str, int | Fraction] = _NAMED.get(self) or dict(
            zip(BASE_UNITS, self.exponents, strict=True)
        )
        factors = tuple((unit, Fraction(power)) for unit, power in powers.items() if power)
        return (("rad", Fraction(1)), *factors) if self.angular else factors

    def __str__(self) -> str:
        def written(factors: list[tuple[str, Fraction]]) -> str:
            return " ".join(unit + _POWERS.get(power, f"^({power})") for unit, power in factors)

        above = written([(unit, power) for unit, power in self.factors if power > 0])
        below = written([(unit, -power) for unit, power in self.factors if power < 0])
        if not below:
            return above
        if not above:
            return " ".join(
                f"{unit}⁻{_POWERS[-power] or '¹'}" if -power in _POWERS else f"{unit}^({power})"
                for unit, power in self.factors
            )
        return f"{above}/({below})" if " " in below else f"{above}/{below}"


_POWERS: dict[Fraction, str] = {Fraction(1): "", Fraction(2): "²", Fraction(3): "³", Fraction(4): "⁴"}

NUMBER = Dimension.of()
ANGLE = Dimension.of(angular=True)
MASS = Dimension.of(kg=1)
LENGTH = Dimension.of(m=1)
DURATION = Dimension.of(s=1)
SPEED = LENGTH / DURATION
ACCELERATION = SPEED / DURATION
ANGULAR_RATE = ANGLE / DURATION
FORCE = MASS * ACCELERATION
ENERGY = FORCE * LENGTH
TORQUE = Dimension(ENERGY.exponents, angular=True)
CHARGE = Dimension.of(A=1, s=1)

_NAMED: dict[Dimension, dict[str, int]] = {
    FORCE: {"N": 1},
    ENERGY: {"J": 1},
    ENERGY / DURATION: {"W": 1},
    FORCE / LENGTH: {"N": 1, "m": -1},
    FORCE / LENGTH**2: {"Pa": 1},
    CHARGE: {"C": 1},
    FORCE / CHARGE: {"V": 1, "m": -1},
    FORCE / CHARGE / SPEED: {"T": 1},
}
