"""Quantities and moments that a question may name in words. Each is one function and one line here."""

from collections.abc import Callable

from mechsym.model.result import Result
from mechsym.model.setup import Setup
from mechsym.solve.quantities import balance, flight, orbits, repeating, speeds, stated
from mechsym.solve.sought import Sought

QUANTITIES: dict[str, Callable[[Setup], Result]] = {
    "equations": stated.equations,
    "equations of motion": stated.equations,
    "energy": stated.energy,
    "period": repeating.period,
    "frequency": repeating.frequency,
    "angular frequency": repeating.angular_frequency,
    "equilibrium": balance.position,
    "small angle period": balance.small_period,
    "small angle frequency": balance.small_frequency,
    "small angle motion": balance.small_motion,
    "time of flight": flight.time_of_flight,
    "flight time": flight.time_of_flight,
    "range": flight.distance_flown,
    "apex": flight.apex,
    "maximum height": flight.apex,
    "greatest height": flight.apex,
    "terminal speed": speeds.terminal_speed,
    "terminal velocity": speeds.terminal_speed,
    "top speed": speeds.top_speed,
    "maximum speed": speeds.top_speed,
    "stopping time": speeds.stopping_time,
    "stopping distance": speeds.stopping_distance,
    "circular speed": orbits.circular_speed,
    "circular period": orbits.circular_period,
    "escape speed": orbits.escape_speed,
    "escape velocity": orbits.escape_speed,
    **{f"frequency {number}": balance.mode_frequency(number) for number in range(1, 41)},
}

MOMENTS: dict[str, Callable[[Setup, Sought], Result]] = {
    "equilibrium": balance.at_equilibrium,
    "landing": flight.at_landing,
    "apex": flight.at_apex,
    "top speed": speeds.at_top_speed,
    "rest": speeds.at_rest,
}
