"""From a smooth model to its closed form: make the equations explicit, apply the rules, check the result."""

from dataclasses import replace

from mechsym.errors import NoClosedForm
from mechsym.model.model import Model
from mechsym.model.setup import Setup
from mechsym.solve.deadline import OutOfTime, within
from mechsym.solve.motion import Block, Motion
from mechsym.solve.rules import RULES
from mechsym.solve.rules.linear import linear_form
from mechsym.solve.rules.systems import MOST_VARIABLES
from mechsym.solve.standard import whole_motion
from mechsym.solve.verify import checked

SECONDS_TO_SEARCH = 3.0
_LARGE = 30


def motions(setup: Setup) -> tuple[Motion, ...]:
    """Each regime that the values leave possible, substituted back and compared with the stepper."""
    if "motions" not in setup.memo:
        try:
            setup.memo["motions"] = checked(unchecked(setup), setup)
        except NoClosedForm as refusal:
            from mechsym.solve.known import known_instead

            raise NoClosedForm(refusal.reason, known_instead(setup)) from None
    return setup.memo["motions"]


def unchecked(setup: Setup) -> tuple[Motion, ...]:
    """What the rules give, before any check."""
    model = setup.model
    block = Block(dict(zip(model.state, model.rates + model.accelerations, strict=True)), setup.start, setup)
    try:
        found = within(_seconds_for(model), whole_motion, replace(block, taken=setup.symbols))
    except OutOfTime:
        raise NoClosedForm(
            f"No closed form was found within {SECONDS_TO_SEARCH:g} s. With values for the parameters "
            "and the start the search is shorter, and .simulate(until) gives the motion in numbers."
        ) from None
    finally:
        setup.memo.pop("blocks", None)
    if not found:
        raise NoClosedForm(
            "No closed form: the equations are of none of the solvable kinds (linear, separable, or reduced "
            "to one of these or to an elliptic integral by a conservation law). "
            "Use .simulate(until) for the motion in numbers."
        )
    return tuple(found)


def _seconds_for(model: Model) -> float:
    """A large linear system is sure to come out, and its answer alone has n² terms, so it may take longer."""
    is_large = _LARGE < len(model.state) <= MOST_VARIABLES
    rates = dict(zip(model.state, model.rates + model.force, strict=True))
    return SECONDS_TO_SEARCH * ((len(model.state) / _LARGE) ** 3 if is_large and linear_form(rates) else 1)


def solve_block(block: Block) -> tuple[Motion, ...]:
    """The regimes from the first rule that recognises the block; none if no rule does."""
    solved = block.setup.memo.setdefault("blocks", {})
    key = (*block.rates.items(), *block.start.items(), block.definitions, block.assumed)
    if key not in solved:
        # Marked first, so that changes of variable that lead in a circle come to nothing.
        solved[key] = ()
        solved[key] = next((found for rule in RULES if (found := tuple(rule(block)))), ())
    return solved[key]
