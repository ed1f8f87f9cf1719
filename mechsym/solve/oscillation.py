"""Free motion under x'' + p x' + q x = 0, with one real form for each regime."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Add, Expr, S

from mechsym.notation.symbols import TIME
from mechsym.solve.tidy import shorten
from mechsym.solve.working import Working

FREQUENCY_NAMES = ("omega", "omega_0", "Omega")


@dataclass(frozen=True)
class Oscillation:
    """The characteristic roots are -decay ± spread, or -decay ± i spread if `kind` is -1."""

    decay: Expr
    spread: Expr
    kind: int
    """The sign of the discriminant."""
    stiffness: Expr
    """q, in the named constants."""
    roots: tuple[Expr, ...] = ()
    """Names for two real roots, where a book writes two exponentials."""

    @property
    def names(self) -> tuple[Expr, ...]:
        return (self.decay, *self.stiffness.free_symbols, self.spread, *self.roots)

    def free(self, position: Expr, velocity: Expr) -> Expr:
        """The motion from this start."""
        if self.roots:
            slow, fast = self.roots
            first, second = shorten(velocity - fast * position), shorten(velocity - slow * position)
            return (first * sympy.exp(slow * TIME) - second * sympy.exp(fast * TIME)) / (slow - fast)
        even, odd = self._pair(self.spread)
        lead = shorten((velocity + self.decay * position) / (self.spread if self.kind else 1))
        return sympy.exp(-self.decay * TIME) * (shorten(position) * even + lead * odd)

    def free_velocity(self, position: Expr, velocity: Expr) -> Expr:
        if not self.roots:
            return self.free(velocity, -2 * self.decay * velocity - self.stiffness * position)
        return self.free(position, velocity).diff(TIME)

    def repeated(self, times: int) -> Expr:
        """The inverse Laplace transform of 1/(s² + p s + q)ⁿ, for roots that occur n times."""
        envelope = sympy.exp(-self.decay * TIME)
        if self.kind == 0:
            return envelope * TIME ** (2 * times - 1) / sympy.factorial(2 * times - 1)
        spread = sympy.Dummy()
        kernel = self._pair(spread)[1] / spread
        for count in range(1, times):
            kernel = self.kind * kernel.diff(spread) / (2 * count * spread)
        return envelope * kernel.xreplace({spread: self.spread})

    def _pair(self, spread: Expr) -> tuple[Expr, Expr]:
        if self.kind == 0:
            return S.One, TIME
        even, odd = (sympy.cosh, sympy.sinh) if self.kind > 0 else (sympy.cos, sympy.sin)
        return even(spread * TIME), odd(spread * TIME)


def oscillation(work: Working, p: Expr, q: Expr, frequency: Sequence[str] | None = None) -> Oscillation:
    """Decide the regime and name its constants. `frequency` names the mode, where there are several."""
    if work.is_zero(p):
        kind = -work.sign(q)
        names = ("kappa", "lambda") if kind > 0 else frequency or FREQUENCY_NAMES
        spread = work.name(names, work.sqrt(-kind * q)) if kind else S.Zero
        return Oscillation(S.Zero, spread, kind, -kind * spread**2)
    decay = work.name(("gamma", "beta", "Gamma"), shorten(p / 2))
    kind = work.sign(p**2 - 4 * q)
    if kind == 0:
        return Oscillation(decay, S.Zero, kind, decay**2)
    squared = kind * (p**2 / 4 - q)
    # With drag in a magnetic field, the damping cancels and leaves the plain frequency.
    if frequency is None and work.sign(q) > 0 and (not q.has(Add) or shorten(squared).has(Add)):
        q = work.name(("omega_0", "omega_n"), work.sqrt(q)) ** 2
        gap = sympy.sqrt(kind * (decay**2 - q))
    else:
        gap = work.sqrt(squared)
    if kind < 0:
        spread = work.name(frequency or ("omega_d", "omega_1"), gap)
        return Oscillation(decay, spread, kind, q if frequency is None else decay**2 + spread**2)
    roots = tuple(work.name((f"r_{n}", f"lambda_{n}"), -decay + side * gap) for n, side in ((1, 1), (2, -1)))
    return Oscillation(decay, gap, kind, q, roots)
