"""What the Jacobi functions and the roots of Kepler's equation share."""

from types import SimpleNamespace
from typing import Any, ClassVar

import mpmath
import numpy as np
import sympy
from sympy import Expr

from mechsym.notation.special.precise import Number, Round, evalf, real_part

# Each algorithm is written once, over either of these.
_SHARED = ("sin", "cos", "sinh", "cosh", "tanh", "asinh", "atan2", "sqrt", "cbrt", "pi")
FLOATS = SimpleNamespace(
    **{name: getattr(np, name) for name in (*_SHARED, "rint", "where", "minimum", "any")},
    eps=np.finfo(float).eps,
)
MULTIPRECISION = SimpleNamespace(
    **{name: getattr(mpmath, name) for name in (*_SHARED, "eps")},
    rint=mpmath.nint,
    where=lambda condition, chosen, otherwise: chosen if condition else otherwise,
    minimum=min,
    any=bool,
)


class Special(sympy.Function):
    """A real function of an argument and a parameter, which is delicate where the parameter nears 1."""

    nargs = 2
    written: ClassVar[str]

    @classmethod
    def compute(cls, x: Any, parameter: Any, complement: Any, library: SimpleNamespace) -> tuple[Any, Any]:
        """The value and its slope in x. `complement` is 1 - parameter, with all its own digits."""
        raise NotImplementedError

    @classmethod
    def _imp_(cls, x: Any, parameter: Any) -> Any:
        """SymPy's lambdify looks for this name."""
        if np.ndim(parameter):
            return np.vectorize(cls._imp_)(x, parameter)
        if isinstance(x, mpmath.mpf) or isinstance(parameter, mpmath.mpf):
            return cls.compute(mpmath.mpf(x), mpmath.mpf(parameter), 1 - parameter, MULTIPRECISION)[0]
        with np.errstate(all="ignore"):
            return cls.compute(np.asarray(x, float), float(parameter), 1.0 - parameter, FLOATS)[0][()]

    def work_out(self, work: Round) -> Number:
        x, parameter = (real_part(work(argument)) for argument in self.args)
        if not (mpmath.isfinite(x) and mpmath.isfinite(parameter)):
            return mpmath.nan
        return self.compute(x, parameter, 1 - parameter, MULTIPRECISION)[0]

    def _eval_evalf(self, prec: int) -> Expr | None:
        return evalf(self, prec)

    def _eval_is_real(self) -> bool | None:
        return True if all(argument.is_real for argument in self.args) else None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        x, parameter = map(printer._print, self.args)
        return rf"\operatorname{{{self.written}}}{power}\left({x} \,\middle|\, {parameter}\right)"
