"""Steady motion, in which every velocity keeps its start value: the conical pendulum, a precessing top."""

from sympy import pi

from mechsym.notation.symbols import TIME
from mechsym.solve.motion import Motion
from mechsym.solve.rules.nonlinear.common import accelerations, at_start, period, signum
from mechsym.solve.working import Working, equations, rule


@rule
def steady(work: Working) -> Motion | None:
    block, pulls = work.block, accelerations(work.block)
    cyclic = [x for x in pulls if not any(pull.has(x) for pull in pulls.values())]
    if not cyclic or len(cyclic) == len(pulls):
        return None
    resting = [block.velocities[x] for x in pulls if x not in cyclic]
    if not all(work.vanishes(at_start(work, part)) for part in (*resting, *pulls.values())):
        return None
    state = {name: block.start[name] for name in block.rates}
    state |= {x: block.start[x] + block.start[block.velocities[x]] * TIME for x in cyclic}
    work.say(
        "The forces balance at the start, and do not depend on the coordinates that are changing. So they go on "
        "balancing, and the motion is steady.",
        show=equations({x: state[x] for x in pulls}),
    )
    velocity = block.velocities[cyclic[0]]
    rate = block.start[velocity]
    # Only an angle's rate gives a centrifugal force.
    is_angle = any(pull.has(velocity**2) for pull in pulls.values())
    turns = len(cyclic) == 1 and is_angle and work.known_sign(rate) != 0
    return work.motion(state, "steady", period(work, 2 * pi * signum(work, rate) / rate if turns else None))
