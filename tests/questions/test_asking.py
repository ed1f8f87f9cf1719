"""Named quantities and the other kinds of question."""

import math

import pytest
import sympy
from scipy.integrate import quad, solve_ivp

import mechsym as ms
from tests.problems import PROBLEMS, system_of

REFERENCE = {problem["id"]: problem for problem in PROBLEMS}
LAUNCH = ms.equations("x'' = 0", "y'' = -g").starting(
    {"x": 0, "y": "h", "x'": "v cos(alpha)", "y'": "v sin(alpha)"}
)
LEVEL = LAUNCH.given(g=9.81, v=20, alpha="30 deg", h=0)
SPRING = ms.equations("m x'' = -k x + m g").starting({"x": 0, "x'": 0}).given(m=2, k=8, g=10)
ORBIT = ms.lagrange(T="m (r'^2 + r^2 phi'^2)/2", U="-G M m/r").starting(
    {"r": 6.78e6, "r'": 0, "phi": 0, "phi'": 1.2e-3}
)
FALL = ms.equations("y'' = -g - k y' |y'|").starting({"y": 0, "y'": 0}).given(g=9, k=4)
WINDY = ms.equations("x'' = -1/2", "z'' = -10").starting({"x": 0, "z": 0, "x'": 3, "z'": 10})
COAST = ms.equations("x'' = -k x'").starting({"x": 1, "x'": 6}).given(k=2)


@pytest.mark.parametrize(
    ("system", "name", "expected"),
    [
        (LEVEL, "time of flight", 2.038736),
        (LEVEL, "range", 35.311943),
        (LEVEL, "apex", 5.096840),
        (LEVEL, "range/apex", 4 * math.sqrt(3)),
        (LEVEL, "flight time", 2.038736),
        (WINDY, "range", 3 * 2 - 0.5 * 2**2 / 2),
        (ms.equations("x'' = 3 t exp(-2 t)").starting({"x": 0, "x'": 0}), "terminal speed", 0.75),
        (ms.load("slope"), "acceleration", 9.81 * (0.5 - 0.2 * math.sqrt(0.75))),
        (SPRING, "period", math.pi),
        (SPRING, "Frequency", 1 / math.pi),
        (SPRING, "2 pi/period", 2),
        (SPRING, "equilibrium", 2.5),
        (SPRING, "amplitude", 2.5),
        (SPRING, "top speed", 5),
        (ms.equations("x'' = -x^5 - x'").starting({"x": 0.5, "x'": 1}), "top speed", 1),
        (SPRING, "small-angle period", math.pi),
        (FALL, "terminal speed", 1.5),
        (COAST, "stopping distance", 3),
        (ms.equations("x'' = -x' - x'^3").starting({"x": 0, "x'": 1}), "stopping distance", math.pi / 4),
        (ms.equations("v v' = 16 - 2 v^3").starting(v=1), "terminal speed", 2),
        (ORBIT.given(G=6.67e-11, M=5.98e24, m=1), "circular speed", 7670.058),
        (ORBIT.given(G=6.67e-11, M=5.98e24, m=1), "circular period", 5554.064),
        (ORBIT.given(G=6.67e-11, M=5.98e24, m=1), "escape speed", 10847.100),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_named_quantities(system, name, expected):
    answer = system.ask(name)
    assert float(answer) == pytest.approx(expected, rel=2e-7)
    assert len(answer.derivation) > 0


def test_a_vector_has_a_line_for_each_axis():
    landing = LEVEL.ask("velocity", when="landing").subs(v=4)
    assert [line.split(" = ")[-1] for line in str(landing).splitlines()[:2]] == ["3.464 m/s", "-2 m/s"]
    assert float(LEVEL.ask("speed", when="landing")) == pytest.approx(20)
    with pytest.raises(ms.MechsymError, match="several parts"):
        float(landing)


@pytest.mark.parametrize(
    "system",
    [
        ms.load("pendulum"),
        ms.lagrange(T="(1 + 4 x^2) x'^2/2", U="x^2"),
        ms.equations("x_1'' = -x_2", "x_2'' = -x_1"),
    ],
)
def test_the_rate_of_a_general_coordinate_is_not_the_velocity(system):
    with pytest.raises(ms.MechsymError, match="Name a variable"):
        system.ask("velocity")


def test_a_rate_is_converted_between_cycles_and_radians():
    spring = ms.equations("m x'' = -k x").given(m="2 kg", k="50 N/m").starting({"x": "10 cm", "x'": 0})
    assert spring.ask("angular frequency").to("Hz") == pytest.approx(5 / math.tau)
    assert spring.ask("frequency").to("rpm") == pytest.approx(300 / math.tau)
    with pytest.raises(ms.MechsymError, match="cycles or radians"):
        spring.ask("sqrt(k/m)").to("Hz")


def test_the_rate_of_a_conical_pendulum():
    cone = ms.lagrange(T="l (a'^2 + sin(a)^2 b'^2)/2", U="-g cos(a)").given(g=8, l=1)
    rate = cone.starting({"a": "pi/3", "a'": 0, "b": 0}).ask("b'", such_that="a'' = 0")
    assert float(rate) == pytest.approx(4)


def test_the_speed_at_the_bottom_of_a_rough_bowl():
    bowl = ms.equations("q'' = g cos(q) - mu (g sin(q) + q'^2)").given(g=9, mu=0.2)
    speed = bowl.starting({"q": 0, "q'": 0}).ask("q'", when="q = pi/2")
    assert float(speed) ** 2 == pytest.approx(18 * (0.92 - 0.6 * math.exp(-0.2 * math.pi)) / 1.16)
    assert speed.expr.has(bowl.symbols["mu"])


def test_the_best_angle_of_a_shot_put_is_a_formula():
    best = LAUNCH.given(g=10, v=12, h=2, alpha=0.4).ask("alpha", maximise="range")
    assert float(best) == pytest.approx(math.atan(12 / math.sqrt(144 + 40)))
    assert best.expr.has(LAUNCH.symbols["h"])


def test_the_path_of_a_projectile_is_a_parabola():
    x, g, v, alpha, h = (LAUNCH.symbols[name] for name in ("x", "g", "v", "alpha", "h"))
    parabola = h + x * sympy.tan(alpha) - g * x**2 / (2 * v**2 * sympy.cos(alpha) ** 2)
    assert LAUNCH.ask("y", against="x").expr == parabola


def test_the_best_angle_on_the_level_and_from_a_cliff():
    assert LAUNCH.starting(y=0).ask("alpha", maximise="range").expr == sympy.pi / 4
    from_cliff = LEVEL.given(h=10).ask("alpha", maximise="x", when="y = 0")
    assert float(from_cliff) == pytest.approx(math.atan(20 / math.sqrt(400 + 2 * 9.81 * 10)), rel=1e-9)


def test_a_parameter_that_meets_a_requirement():
    assert float(SPRING.ask("k", such_that="period = 1")) == pytest.approx(8 * math.pi**2)
    assert float(COAST.ask("k", such_that="x' = 3", when="t = 1")) == pytest.approx(math.log(2))


def test_with_no_closed_form_the_stepper_answers_and_says_so():
    problem = REFERENCE["projectile-quadratic-drag"]
    answer = system_of(problem).ask("range")
    assert float(answer) == pytest.approx(problem["events"][1]["values"]["x"], rel=1e-8)
    assert "no closed form" in str(answer.derivation)
    assert float(answer.subs(c=1e-12)) == pytest.approx(30 * (25 + math.sqrt(625 + 19.62)) / 9.81)


def test_a_drag_coefficient_is_found_by_stepping():
    system = system_of(REFERENCE["projectile-quadratic-drag"])
    assert float(system.given(c=0.003).ask("c", such_that="range = 81.60168092203287")) == pytest.approx(
        0.0013
    )


def test_energy_gives_a_speed_where_time_has_no_formula():
    bead = system_of(REFERENCE["bead-on-parabola"])
    speed = bead.ask("x'", when="x = 0")
    assert float(speed) == pytest.approx(-math.sqrt(2 * 9.81 * 0.8))
    assert speed.expr.has(bead.symbols["g"])


def test_a_period_with_no_closed_form():
    well = ms.equations("x'' = -x^5").starting({"x": 1, "x'": 0})
    quarter, _ = quad(lambda x: math.sqrt(3 / (1 - x**6)), 0, 1)
    assert float(well.ask("period")) == pytest.approx(4 * quarter, rel=1e-8)
    with pytest.raises(ms.NoEvent, match="does not repeat"):
        system_of(REFERENCE["van-der-pol"]).ask("period")


def test_the_top_speed_of_a_fall_through_thinning_air():
    def rate(t, y):
        return y[1], -9.81 + 0.4 / 110 * math.exp(-y[0] / 7500) * y[1] ** 2

    run = solve_ivp(rate, (0, 100), (39000, 0), rtol=1e-11, atol=1e-9, events=lambda t, y: rate(t, y)[1])
    dive = system_of(REFERENCE["stratosphere-jump"])
    assert float(dive.ask("top speed")) == pytest.approx(-run.y_events[0][0][1], rel=1e-8)
    assert float(dive.ask("h", when="top speed")) == pytest.approx(run.y_events[0][0][0], rel=1e-7)


def test_chaos_is_refused_rather_than_answered():
    with pytest.raises(ms.MechsymError, match="too sensitive"):
        system_of(REFERENCE["double-pendulum"]).starting(theta1=3, theta2=3).ask("theta2", when="t = 100")


def test_what_one_step_does_to_the_energy():
    oscillator = ms.equations("x'' = -w^2 x").starting({"x": 1, "x'": 0})
    w = oscillator.symbols["w"]
    for method, power in (("explicit-euler", 1), ("implicit-euler", -1), ("implicit-midpoint", 0)):
        after = oscillator.ask("x^2 + x'^2/w^2", method=method, step="h").expr
        assert sympy.simplify(after - (1 + (w * sympy.Symbol("h", real=True)) ** 2) ** power) == 0
    assert float(oscillator.ask("order", method="heun")) == 2


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"find": "rnage"}, "Did you mean range"),
        ({"find": "x", "when": "landng"}, "Did you mean landing"),
        ({"find": "y", "against": "x", "when": "y = 0"}, "cannot have both"),
        ({"find": "x", "such_that": "y = 1"}, "not a free parameter"),
        ({"find": "v", "such_that": "y = 1"}, "Name a moment"),
        ({"find": "period"}, "does not repeat"),
        ({"find": "x", "limit": "g"}, "written like"),
        ({"find": "x", "small": "v", "order": 99}, "from 0 to 12"),
        ({"find": "x", "method": "rk4"}, "length of its step"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(details, message):
    with pytest.raises(ms.MechsymError, match=message):
        LEVEL.ask(details)
