"""From a smooth model to its closed form: make the equations explicit, apply the rules, check the result."""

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
_CHECKING_SHARE = 4
_LARGE = 30
_MOST_LINKED = 3
_INSTEAD = "Use .simulate(until) for the motion in numbers."


def motions(setup: Setup) -> tuple[Motion, ...]:
    """Each regime that the values leave possible, substituted back and compared with the stepper."""
    found = unchecked(setup)
    try:
        return within(_CHECKING_SHARE * _seconds_for(setup.model), checked, found, setup)
    except OutOfTime:
        raise NoClosedForm(
            f"A formula was found but is withheld, because its check took too long. {_INSTEAD}"
        ) from None


def unchecked(setup: Setup) -> tuple[Motion, ...]:
    """What the rules give, before any check."""
    model = setup.model
    block = Block(dict(zip(model.state, model.rates + model.accelerations, strict=True)), setup.start, setup)
    seconds = _seconds_for(model)
    try:
        found = () if _is_linkage(model) else within(seconds, whole_motion, block)
    except OutOfTime:
        hint = " With values for the parameters and the start, the search is shorter." * bool(setup.missing())
        raise NoClosedForm(f"No closed form was found within {seconds:.0f} s.{hint} {_INSTEAD}") from None
    finally:
        setup.memo.pop("blocks", None)
    if not found:
        raise NoClosedForm(
            "No closed form: the equations are not linear or separable with integrals that close, and no "
            f"conservation law or change of variable reduces them to a known kind. {_INSTEAD}"
        )
    return tuple(found)


def _is_linkage(model: Model) -> bool:
    """Whether many coordinates are coupled by inertia that changes as they move, which no rule can undo."""
    state = set(model.state)
    coupled = [
        any(not state.isdisjoint(entry.free_symbols) for entry in (*row[:place], *row[place + 1 :]))
        for place, row in enumerate(model.mass)
    ]
    return sum(coupled) > _MOST_LINKED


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
