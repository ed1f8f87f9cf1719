"""The stable equilibrium nearest the start, and small motions about it."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Expr, S, pi

from mechsym.derive.equilibria import Equilibrium, equilibria
from mechsym.derive.linearisation import linear_model, linearise, linearising_step
from mechsym.derive.modes import spectrum, stability_of
from mechsym.errors import MechsymError
from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.model.steps import sequence, step
from mechsym.notation.dimension import DURATION
from mechsym.notation.symbols import equation, fresh
from mechsym.solve.course import course
from mechsym.solve.numbers import Numbers
from mechsym.solve.quantities.repeating import reciprocal
from mechsym.solve.sought import Sought, sought
from mechsym.solve.tidy import shorten


def nearest_equilibrium(setup: Setup) -> Equilibrium:
    found, _ = equilibria(setup)
    stable = found if len(found) < 2 else [each for each in found if stability_of(setup, each) != "unstable"]
    if not stable:
        raise MechsymError("This system has no stable equilibrium.")
    numbers = Numbers(setup.values)

    def distance(equilibrium: Equilibrium) -> object:
        places = {name: value for name, value in equilibrium.values.items() if name in setup.model.positions}
        return numbers(
            sum(((value - setup.start[name]) ** 2 for name, value in places.items() if value != name), S.Zero)
        )

    if len(stable) > 1 and None in map(distance, stable):
        stable = [each for each in stable if distance(each) == 0] or stable
    if len(stable) > 1 and None in map(distance, stable):
        raise MechsymError(
            f"There are {len(stable)} equilibria that may be stable. Give values and a start, which choose the "
            "nearest, or use .equilibria() and .modes(...)."
        )
    return min(stable, key=distance)  # type: ignore[arg-type]


def at_equilibrium(setup: Setup, quantity: Sought) -> Result:
    found = nearest_equilibrium(setup)
    still = dict.fromkeys(found.model.accelerations, S.Zero)

    def find(expr: Expr, label: Expr) -> Result:
        form = shorten(expr.xreplace({**still, **found.values}))
        balances = [
            each.xreplace({**still, **{v: found.values[v] for v in found.model.speeds}})
            for each in found.model.force
        ]
        steps = sequence(
            step(
                "In equilibrium nothing accelerates, so the forces balance.",
                show=[]
                if found.model.constraints
                else [equation(force, S.Zero) for force in balances if force != 0],
            ),
            step("The stable solution gives", show=[equation(label, form)]),
        )
        return Result(label, form, (), found.conditions, steps)

    return quantity.found_by(find)


def position(setup: Setup) -> Result:
    if len(names := setup.model.positions or setup.model.speeds) > 1:
        raise MechsymError(
            f'There are several coordinates. Ask for one: ask("{names[0]}", when="equilibrium").'
        )
    return replace(at_equilibrium(setup, sought(setup, names[0].name)), meaning="equilibrium position")


def _frequencies(setup: Setup) -> list[Result]:
    return list(spectrum(setup, nearest_equilibrium(setup)).frequencies)


def mode_frequency(number: int) -> Callable[[Setup], Result]:
    """Angular, and counted from the lowest."""

    def find(setup: Setup) -> Result:
        found = _frequencies(setup)
        if number > len(found):
            raise MechsymError(f"There is no frequency {number}: this system has {len(found)} modes.")
        return found[number - 1]

    return find


def small_frequency(setup: Setup) -> Result:
    found = {result.formula: result for result in _frequencies(setup) if result.formula != 0}
    if len(found) != 1:
        raise MechsymError(
            f'Small motions of this system have {len(found)} frequencies. Use .modes(), or ask for "frequency 1".'
        )
    return found.popitem()[1]


def small_period(setup: Setup) -> Result:
    return reciprocal(
        small_frequency(setup), 2 * pi, fresh("T_0", setup.symbols), DURATION, "small-angle period"
    )


def small_motion(setup: Setup) -> Result:
    """Of the first coordinate."""
    found = nearest_equilibrium(setup)
    linear = replace(setup, model=linear_model(linearise(setup, found)))
    result = sought(linear, linear.model.state[0].name).found_by(course(linear).formula)
    derivation = sequence(linearising_step(found, linear.model.equations), result.derivation)
    return replace(
        result,
        derivation=derivation,
        conditions=(*found.conditions, *result.conditions),
        meaning="small-angle motion",
    )
