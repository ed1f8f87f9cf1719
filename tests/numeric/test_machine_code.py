"""The compiled functions against the C library, one lane at a time and in vectors."""

import gc
import math

import numpy as np
import pytest
import sympy

import mechsym as ms
from mechsym.numeric.arrays import field
from mechsym.numeric.assembly import Function
from mechsym.numeric.graph import Graph
from mechsym.numeric.machine import Program, register_width
from mechsym.numeric.tracing import Tracer

x = sympy.Symbol("x", real=True)
RANDOM = np.random.default_rng(0)
ANGLES = np.concatenate(
    [RANDOM.uniform(-10, 10, 4000), RANDOM.uniform(-1e9, 1e9, 2000), np.pi / 2 * np.arange(400)]
)
POSITIVE = np.concatenate([10 ** RANDOM.uniform(-200, 200, 3200), RANDOM.uniform(0.5, 2, 3200)])
in_lanes = pytest.mark.parametrize("lanes", [1, 2 * register_width()])


def compiled(formulas, arguments, lanes):
    graph = Graph()
    value = graph.input()
    program = Program(graph, {"f": Function([value], list(map(Tracer({x: value}), formulas)))}, lanes)
    results = program.map("f", np.array(arguments, dtype=float).reshape(-1, 1, lanes), program.constants([]))
    return results.transpose(1, 0, 2).reshape(len(formulas), -1)


@in_lanes
@pytest.mark.parametrize(
    ("formulas", "arguments"),
    [
        ([sympy.sin(x)], ANGLES),
        ([sympy.cos(x)], ANGLES),
        ([sympy.exp(x)], RANDOM.uniform(-700, 700, 6400)),
        ([sympy.log(x), 1 / sympy.sqrt(x), sympy.atan(x)], POSITIVE),
    ],
)
def test_elementary_functions_to_a_few_units_in_the_last_place(formulas, arguments, lanes):
    expected = sympy.lambdify(x, formulas)(arguments)
    floor = 1e-29 if arguments is ANGLES else 0
    np.testing.assert_allclose(compiled(formulas, arguments, lanes), expected, rtol=1e-15, atol=floor)


@in_lanes
def test_sine_and_cosine_computed_together(lanes):
    found = compiled([sympy.sin(x), sympy.cos(x)], ANGLES, lanes)
    np.testing.assert_allclose(found, [np.sin(ANGLES), np.cos(ANGLES)], rtol=1e-15, atol=5e-16)


@in_lanes
def test_overflow_underflow_and_nan(lanes):
    arguments = np.repeat([0, -1, 5e-324, 709.7, 710, -740, -800, math.inf, -math.inf, math.nan], lanes)
    with np.errstate(all="ignore"):
        expected = [np.exp(arguments), np.log(arguments)]
    np.testing.assert_allclose(compiled([sympy.exp(x), sympy.log(x)], arguments, lanes), expected, rtol=1e-15)


def test_kinks_are_taken_literally_in_machine_code_and_in_numpy():
    force = (
        sympy.sign(x)
        + abs(x)
        + sympy.Max(x, 1)
        + sympy.Heaviside(x)
        + sympy.Piecewise((1 / x, x > 0), (7, True))
    )
    expected = [-1 + 2 + 1 + 0 + 7, 0 + 0 + 1 + 0.5 + 7, 1 + 4 + 4 + 1 + 0.25]
    assert compiled([force], [-2, 0, 4], 1)[0].tolist() == expected
    model = ms.equations(sympy.Eq(sympy.Symbol("x'", real=True), force)).setup.model
    assert field(model)(0, [np.array([-2, 0, 4])], [])[0].tolist() == expected


def test_code_can_be_collected_as_part_of_a_cycle():
    for k in range(1, 4):
        rate = ms.equations(f"v' = {k} v").right_hand_side()
        rate.itself = rate
        gc.collect()
        assert rate(0, [2]) == [2 * k]


@pytest.mark.parametrize("width", [2, 4])
def test_a_single_run_shares_narrower_registers_rightly(width, monkeypatch):
    monkeypatch.setattr("mechsym.numeric.machine.register_width", lambda: width)
    kepler = ms.equations("r'' = r phi'^2 - k/r^2", "phi'' = -2 r' phi'/r", "z' = sin(phi) cos(phi) phi'")
    end = (
        kepler.given(k=1).starting({"r": 0.5, "phi": 0, "z": 0, "r'": 0, "phi'": 12**0.5}).simulate(np.pi).end
    )
    # Half an orbit with a = 1 and e = 1/2.
    assert [end["r"], end["phi"], end["z"]] == pytest.approx([1.5, np.pi, 0], abs=1e-11)
