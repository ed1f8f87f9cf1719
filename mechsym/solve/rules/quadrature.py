"""A rate that depends on time alone is integrated: forces of time, and position from velocity."""

from mechsym.notation.symbols import TIME, dot, equation
from mechsym.solve.integrals import integral
from mechsym.solve.motion import Motion
from mechsym.solve.periods import period_of_waves
from mechsym.solve.tidy import collected, size
from mechsym.solve.working import Working, rule


@rule
def integrate_directly(work: Working) -> Motion | None:
    (name, rate), *others = work.block.rates.items()
    if others or rate.has(name):
        return None
    formula = work.block.start[name] + integral(work, rate)
    state = {name: formula if rate.is_polynomial(TIME) else min(formula, collected(formula, TIME), key=size)}
    result = [equation(name, state[name])]
    if rate == 0:
        work.say("Since ", equation(dot(name), rate), ", ", name, " keeps its start value.", show=result)
    else:
        work.say("Integrate ", equation(dot(name), rate), " from 0 to ", TIME, ".", show=result)
    return work.motion(state, period=period_of_waves(work, state))
