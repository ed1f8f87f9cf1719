"""The registry. A block goes to the first rule that recognises it, so the tidier answers come first."""

from mechsym.solve.motion import Rule
from mechsym.solve.rules import (
    bessel,
    frames,
    nonlinear,
    reductions,
    separable,
    splitting,
    substitutions,
    varying,
)
from mechsym.solve.rules.chain import uniform_chain
from mechsym.solve.rules.first_order import linear_first_order
from mechsym.solve.rules.oscillator import harmonic_oscillator
from mechsym.solve.rules.quadratic_drag import quadratic_rate
from mechsym.solve.rules.quadrature import integrate_directly
from mechsym.solve.rules.resting import stays_at_start
from mechsym.solve.rules.systems import linear_system

RULES: tuple[Rule, ...] = (
    splitting.independent,
    integrate_directly,
    reductions.momenta_to_velocities,
    splitting.simple_part_first,
    linear_first_order,
    harmonic_oscillator,
    quadratic_rate,
    separable.power_law,
    substitutions.bernoulli,
    substitutions.exponential_rate,
    substitutions.half_angle,
    substitutions.root_of_a_quadratic,
    separable.new_clock,
    frames.turning_frame,
    frames.centre_of_mass,
    uniform_chain,
    linear_system,
    reductions.pair_to_second_order,
    varying.euler_equation,
    bessel.airy_or_bessel,
    reductions.proportional_rates,
    reductions.growing_from_nothing,
    *nonlinear.TURNING,
    stays_at_start,
    reductions.fixed_direction,
    reductions.velocity_by_position,
    *nonlinear.RULES,
    reductions.cyclic_coordinate,
    splitting.any_part_first,
)
