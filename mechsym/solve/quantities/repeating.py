"""The period and the frequency."""

from dataclasses import replace
from functools import partial

from sympy import Expr, S, pi

from mechsym.errors import NoClosedForm, NoEvent
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.notation.dimension import ANGULAR_RATE, DURATION, Dimension
from mechsym.notation.symbols import fresh
from mechsym.solve.course import course
from mechsym.solve.quantities.stated import fact
from mechsym.solve.revising import concluded
from mechsym.solve.stepped import by_stepper, recurrence
from mechsym.solve.tidy import shorten
lazy from mechsym.solve.known import period_integral


def period(setup: Setup) -> Result:
    """From the closed form, as an integral, or from the stepper. A damped oscillation has its damped period."""
    try:
        found = course(setup).fact(lambda motion: motion.period or motion.facts.get("damped period"))
    except NoClosedForm:
        found = period_integral(setup) or _stepped(setup)
    if found is None and (setup.missing() or setup.model.is_smooth):
        regimes = " or ".join(dict.fromkeys(case.motion.regime for case in course(setup).cases))
        raise NoEvent(f"The motion{f' ({regimes})' if regimes else ''} does not repeat, so it has no period.")
    found = found or _stepped(setup)
    return replace(found, dimension=DURATION, meaning=found.meaning or "period")


def _stepped(setup: Setup) -> Result:
    return by_stepper(
        setup, fresh(("T", "tau"), setup.symbols), partial(recurrence, setup), "until the state repeats"
    )


def frequency(setup: Setup) -> Result:
    """Cycles in unit time."""
    return reciprocal(period(setup), S.One, fresh(("f", "nu"), setup.symbols), DURATION**-1, "frequency")


def angular_frequency(setup: Setup) -> Result:
    label = fresh(("omega", "Omega"), setup.symbols)
    return fact(setup, "angular frequency") or reciprocal(
        period(setup), 2 * pi, label, ANGULAR_RATE, "angular frequency"
    )


def reciprocal(result: Result, turn: Expr, label: Expr, dimension: Dimension, meaning: str) -> Result:
    form = inverted(turn, result.form)
    found = concluded(result, label, form, f"The {meaning} is ", turn / result.label, ".")
    return replace(found, dimension=dimension, meaning=meaning)


def inverted(turn: Expr, form: Expr) -> Expr:
    """2π/√(g/l) as 2π √(l/g)."""
    if form.is_Piecewise:
        return form.func(*((inverted(turn, arm), when) for arm, when in form.args), evaluate=False)
    return shorten(turn / form).replace(
        lambda part: part.is_Pow and part.exp == -S.Half and part.base.as_numer_denom()[1] != 1,
        lambda part: (1 / part.base) ** S.Half,
    )
