"""Values with units, and the dimensions that follow from them."""

import math

import pint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import mechsym as ms


def value_of(written):
    return float(ms.equations("x'' = p").given(p=written).ask("p"))


@pytest.mark.parametrize(
    ("written", "si"),
    [
        ("72 km/h", 20),
        ("9.81 m/s2", 9.81),
        ("9.81 m s⁻²", 9.81),
        ("−3 N.m", -3),
        ("2 Ns/m", 2),
        ("5 kNs", None),
        ("30°", math.pi / 6),
        ("pi/2 rad", math.pi / 2),
        ("60 rpm", math.tau),
        ("1 rev/s", math.tau),
        ("1 AU", 149_597_870_700),
        ("6.67×10^-11 N m^2/kg^2", 6.67e-11),
        ("0.05 1/m", 0.05),
        ("3/4 in", 0.01905),
        ("2 g0", 2 * 9.80665),
        ("60 miles per hour", 26.8224),
        ("9,81 m/s^2", None),
        ("1 000 kg", None),
        ("1 1/2 in", None),
        ("5 ft 3 in", None),
        ("5 ton", None),
        ("9.81 ms^-2", None),
        ("1 Hz", None),
        ("20 degC", None),
        (math.nan, None),
        ([1, 2], None),
    ],
)
def test_a_value_is_converted_or_refused(written, si):
    if si is None:
        with pytest.raises(ms.MechsymError, match=r"value of p|p is given in"):
            value_of(written)
    else:
        assert value_of(written) == approx(si, rel=1e-15)


def test_pint_quantities_from_any_registry():
    assert value_of(pint.UnitRegistry().Quantity(36, "km/h")) == 10
    assert value_of(pint.Quantity(90, "degree")) == approx(math.pi / 2)


def test_everything_after_a_slash_divides():
    assert ms.equations("x'' = p").given(p="1 kg/m s").ask("p").unit == "kg/(m s)"


def test_hertz_is_for_a_frequency_that_meets_its_two_pi():
    driven = ms.equations("x' = A cos(2 pi f t)").starting({"x": 0}).given(A="1 m/s")
    assert driven.given(f="1 Hz").simulate(0.25).at(0.25)["x"] == approx(1 / math.tau)
    with pytest.raises(ms.MechsymError, match="angular rate"):
        driven.given(f="60 rpm").simulate(1)


def test_a_unit_that_fits_wins_over_a_parameter_of_that_name():
    cart = ms.equations("(M + m) s'' = F").given(m="2 kg", M="4 m", F="20 N").starting({"s": "1 m", "s'": 0})
    assert cart.simulate("s = 5 m").t[-1] == approx(2)
    assert ms.equations("x'' = 0").given(l=3).starting({"x": "2 l", "x'": 0}).simulate(1).at(1)["x"] == 6


def test_an_inconsistent_equation_names_its_term():
    pendulum = ms.equations("theta'' = -(g/l) sin(theta) - b theta'")
    with pytest.raises(ms.MechsymError, match="the term -b θ̇ is in N/m, but θ̈ is in s⁻²"):
        pendulum.given(g="9.81 m/s^2", l="2 m", b="1 kg/s").solve()


def test_grams_are_not_an_acceleration():
    with pytest.raises(ms.MechsymError, match="g is in kg"):
        ms.equations("y'' = -g").given(g="5 g").starting({"y": "2 m"}).solve()


def test_a_number_in_an_equation_is_taken_as_si():
    landing = ms.equations("y'' = -10").starting({"y": "500 cm", "y'": 0}).solve().when("y = 0")
    assert (float(landing["t"]), landing["t"].unit, landing["y'"].unit) == (1, "s", "m/s")


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0129./^*()-e² %°", "m", "s", "km", "pi", "Hz", "deg", "per"]), max_size=8
    ).map("".join)
)
def test_any_text_gives_a_value_or_a_refusal(written):
    try:
        outcome = str(ms.equations("x'' = p").given(p=written))
    except ms.MechsymError as refusal:
        outcome = str(refusal)
    assert outcome
