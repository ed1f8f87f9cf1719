import csv
import math
import re

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import mechsym as ms
from mechsym.cli import main

G = 9.81


def spring():
    return ms.equations("m x'' = -k x").given(m="2 kg", k="50 N/m", A="10 cm").starting({"x": "A", "x'": 0})


def shot():
    return (
        ms.equations("m x'' = 0", "m y'' = -m g")
        .given(m="145 g", g="9.81 m/s^2", v_0="72 km/h", alpha="30 deg")
        .starting({"x": 0, "y": 0, "x'": "v_0 cos(alpha)", "y'": "v_0 sin(alpha)"})
    )


RANGE = {"find": "x", "when": "y = 0"}


def sources(folder, *problems, **options):
    ms.worksheet(*problems, path=folder / "s.tex", key=True, **options)
    return [(folder / name).read_text(encoding="utf-8") for name in ("s.tex", "s-key.tex")]


def column(rows, start):
    [header] = [name for name in rows[0] if name.startswith(start)]
    return [float(row[header]) for row in rows]


def three_figures(values):
    return [float(f"{value:.3g}") for value in values]


def test_the_key_works_the_range_out_and_the_sheet_gives_nothing_away(tmp_path):
    sheet, key = sources(tmp_path, shot(), questions=[RANGE])
    assert r"\SI{72}{km/h}" in sheet and r"\nameline{Total: 2 points}" in sheet
    assert "35.3" not in sheet and r"\begin{solution}" not in sheet
    assert r"\SI{72}{km/h} = \SI{20}{m/s}" in key and r"(\SI{20}{m/s})^{2}" in key
    assert r"\boxed{x = \SI{35.3}{m}}" in key
    assert re.search(r"Check.*Stepping.*35\.312", key)


def test_an_angle_outside_a_sine_goes_in_as_radians(tmp_path):
    swing = ms.equations("theta'' = -g theta/l").given(g="9.81 m/s^2", l="1 m", theta_0="10 deg")
    swing = swing.starting({"theta": "theta_0", "theta'": 0})
    _, key = sources(tmp_path, swing, questions=[{"find": "theta'", "when": "theta = 0"}])
    assert r"\ang{10} = \SI{0.17453}{rad}" in key
    assert rf"\SI{{{-math.radians(10) * math.sqrt(G):.3f}}}{{rad/s}}" in key


def test_variants_of_the_slope_slide_and_follow_from_the_printed_values():
    rows = ms.worksheet("slope", variants=40, seed=3).answers
    given = [column(rows, f"1 given {name}") for name in ("alpha", "m ", "mu_s")]
    forms = list(zip(*given, [float(row["1 given mu"]) for row in rows], strict=True))
    assert len(set(forms)) == 40
    assert all(math.tan(math.radians(alpha)) > static and alpha % 5 == 0 for alpha, _, static, _ in forms)
    angles = [math.radians(form[0]) for form in forms]
    normal = [m * G * math.cos(a) for a, (_, m, _, _) in zip(angles, forms, strict=True)]
    downhill = [G * (math.sin(a) - mu * math.cos(a)) for a, (*_, mu) in zip(angles, forms, strict=True)]
    assert column(rows, "1a") == three_figures(normal)
    assert column(rows, "1b") == three_figures(downhill)


def test_a_seed_fixes_the_forms_and_more_forms_keep_the_first():
    def forms(variants, seed):
        vary = {"m": ("1 kg", "5 kg"), "k": ("20 N/m", "80 N/m")}
        return ms.worksheet(system, questions=["period"], vary=vary, variants=variants, seed=seed).answers

    system = spring()
    many = forms(60, 1)
    assert forms(5, 1) == many[:5] != forms(5, 2)
    masses, springs = column(many, "1 given m"), column(many, "1 given k")
    assert column(many, "1a") == three_figures(
        2 * math.pi * math.sqrt(m / k) for m, k in zip(masses, springs, strict=True)
    )


def test_variants_keep_to_the_regime_of_the_derivation_without_being_told():
    damped = ms.equations("x'' = -b x' - x").given(b=1).starting({"x": 1, "x'": 0})
    rows = ms.worksheet(damped, questions=["x"], vary={"b": (0.5, 4)}, variants=8).answers
    assert max(column(rows, "1 given b")) < 2


def test_a_ceiling_must_be_reached_in_every_form():
    vary = {"v_0": ("20 km/h", "100 km/h")}
    rows = ms.worksheet(shot(), questions=[{"find": "t", "when": "y = 4 m"}], vary=vary, variants=6).answers
    upward = [speed / 3.6 / 2 for speed in column(rows, "1 given v_0")]
    assert column(rows, "1a") == three_figures((u - math.sqrt(u * u - 8 * G)) / G for u in upward)


def test_the_right_option_is_the_one_the_key_names(tmp_path):
    options = {
        "questions": [{**RANGE, "kind": "choice"}],
        "vary": {"alpha": ("10 deg", "80 deg")},
        "variants": 12,
    }
    sheet, key = sources(tmp_path, shot(), **options)
    rows = list(csv.DictReader((tmp_path / "s-answers.csv").read_text(encoding="utf-8-sig").splitlines()))
    offered = [
        re.findall(r"\\SI\{(.*?)\}", block)
        for block in re.findall(r"\{choices\}(.*?)\\end", sheet, re.DOTALL)[::1]
        if "SI" in block
    ]
    assert len(offered) == 12
    for row, numbers, alpha in zip(rows, offered, column(rows, "1 given alpha"), strict=True):
        assert len(set(numbers)) == 4
        assert [float(numbers["ABCD".index(row["1a x"])])] == three_figures(
            [400 * math.sin(math.radians(2 * alpha)) / G]
        )
    assert len({row["1a x"] for row in rows}) > 1
    assert "swaps sine and cosine" in key


def test_exactly_the_named_step_differs_from_the_derivation(tmp_path):
    sheet, key = sources(tmp_path, shot(), questions=[{**RANGE, "kind": "wrong-step"}])
    _, honest = sources(tmp_path, shot(), questions=[RANGE])
    steps = re.search(r"\\begin\{enumerate\}(.*)\\end\{enumerate\}", sheet, re.DOTALL)[1].split(r"\item")[1:]

    def formulas(step):
        return [f for row in re.findall(r"\\\[ (.*) \\\]", step) for f in row.split(r", \qquad ")]

    wrong = [n for n, step in enumerate(steps, 1) if not all(formula in honest for formula in formulas(step))]
    assert wrong == [int(re.search(r"Step (\d+) is wrong", key)[1])]


def test_show_that_states_the_result_and_a_sketch_brings_its_axes(tmp_path):
    questions = [{"find": "period", "kind": "show"}, {"find": "x''", "kind": "sketch"}]
    sheet, key = sources(tmp_path, spring(), questions=questions)
    assert "Show that" in sheet and r"2 \pi" in sheet
    assert "The curve to draw is" in key
    figures = [re.findall(r"includegraphics\{(.*?)\}", source) for source in (sheet, key)]
    assert figures[0] and figures[1] and not set(figures[0]) & set(figures[1])
    assert all((tmp_path / name).is_file() for names in figures for name in names)


def test_a_phase_portrait_is_given_by_both_its_formulas_in_time(tmp_path):
    _, key = sources(tmp_path, spring(), questions=[{"find": "x'", "against": "x", "kind": "sketch"}])
    curve = key.split("The curve to draw is")[1]
    assert r"x = A \cos" in curve and r"\dot{x} = -" in curve


def test_a_sketch_may_end_at_a_named_moment(tmp_path):
    sheet, _ = sources(tmp_path, shot(), questions=[{"find": "y", "when": "apex", "kind": "sketch"}])
    assert "until the apex" in sheet


def test_the_sketch_of_a_conserved_quantity_is_a_level_line():
    made = ms.worksheet(spring(), questions=[{"find": "m x'^2/2 + k x^2/2", "kind": "sketch"}])
    [graph], canvas = made.sheet.answers().figures(), Figure()
    graph.draw(canvas)
    low, high = canvas.axes[0].get_ylim()
    assert low == 0 and high > 50 * 0.1**2 / 2


def test_a_solution_holds_only_the_steps_that_its_part_needs(tmp_path):
    _, key = sources(tmp_path, shot(), questions=["y'", {"find": "t", "when": "y = 0"}, RANGE])
    _, velocity, time, distance = key.split(r"\begin{solution}")
    assert r"\[ y = " not in velocity and r"\[ y = " in time
    assert r"\[ x = " not in time and r"\[ x = v_{0} t" in distance


def test_an_equation_of_motion_has_room_for_mistakes(tmp_path):
    swing = ms.lagrange(T="m l^2 theta'^2/2", U="-m g l cos(theta)")
    questions = [{"find": "equations", "kind": kind} for kind in ("choice", "wrong-step")]
    _, key = sources(tmp_path, swing, questions=questions)
    assert re.search(r"textbf\{[A-D]\.\} .*\\ddot\{\\theta\} = - ?m g l \\sin", key)
    assert re.search(r"Step \d is wrong", key)


def test_a_damped_period_is_checked_by_stepping(tmp_path):
    damped = ms.equations("x'' = -b x' - x").given(b=1).starting({"x": 1, "x'": 0})
    _, key = sources(tmp_path, damped, questions=["period"])
    assert re.search(rf"Stepping.*{4 * math.pi / math.sqrt(3):.4f}.*same phase", key)


def test_values_that_the_text_leaves_out_are_supplied(tmp_path):
    sheet, _ = sources(tmp_path, shot(), questions=[RANGE], statement="A ball leaves at {v_0} and {alpha}.")
    assert r"Take $g = \SI{9.81}{m/s^{2}}$." in sheet


def test_a_system_with_no_values_and_no_questions_is_asked_for_its_motion(tmp_path):
    sheet, key = sources(tmp_path, ms.equations("x'' = a").starting({"x": 0, "x'": 0}))
    assert "as a function of" in sheet and r"\boxed{x = \frac{1}{2} a t^{2}}" in key


def test_a_decimal_comma_reaches_the_table(tmp_path):
    options = {"vary": {"m": ("1 kg", "5 kg")}, "variants": 2, "decimal_comma": True, "paper": "letter"}
    sheet, _ = sources(tmp_path, spring(), questions=["period"], **options)
    assert "output-decimal-marker={,}" in sheet and "letterpaper" in sheet
    assert re.fullmatch(
        r"1;\d;\d,\d+", (tmp_path / "s-answers.csv").read_text(encoding="utf-8-sig").splitlines()[1]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variants": 3}, "nothing to vary"),
        ({"variants": 10**9}, "1 to 1000"),
        ({"variants": 2, "vary": {"mass": (1, 2)}}, "no value"),
        ({"variants": 2, "vary": {"m": ("1 s", "2 s")}}, "does not fit"),
        ({"variants": 2, "vary": {"k": ("-9 N/m", "-1 N/m")}}, "No values in the ranges"),
        ({"path": "sheet.odt"}, "must end in"),
        ({"paper": "a0"}, "letter"),
    ],
)
def test_refusals_say_what_to_change(options, message):
    with pytest.raises(ms.MechsymError, match=message):
        ms.worksheet(spring(), questions=["period"], **options)


def test_the_command_writes_sheet_key_and_table_and_holds_a_set_value(tmp_path):
    arguments = [
        "worksheet",
        "slope",
        "projectile",
        "-o",
        str(tmp_path / "week 3.tex"),
        "--key",
        "--variants",
        "3",
    ]
    result = CliRunner().invoke(main, [*arguments, "--set", "mu=0.15"])
    assert result.exit_code == 0, result.output
    assert {"week 3.tex", "week 3-key.tex", "week 3-answers.csv"} <= {
        file.name for file in tmp_path.iterdir()
    }
    sheet = (tmp_path / "week 3.tex").read_text(encoding="utf-8")
    assert sheet.count(r"\mu = \num{0.15}") == 3 and "Form 3" in sheet


def test_a_refused_command_leaves_nothing_behind(tmp_path):
    result = CliRunner().invoke(
        main, ["worksheet", "slope", "-o", str(tmp_path / "s.tex"), "--title", "Механика"]
    )
    assert result.exit_code == 2 and "no font" in result.output
    assert not list(tmp_path.iterdir())


def test_a_misspelt_name_in_the_text_is_caught():
    with pytest.raises(ms.MechsymError, match=r"Did you mean \{alpha\}"):
        ms.worksheet(shot(), questions=[RANGE], statement="A ball leaves at {alpah}.")


def test_a_dotted_greek_letter_in_prose_is_typeset(tmp_path):
    (tmp_path / "a.toml").write_text(
        """format = 1\nstatement = "At first φ̇ is zero."\nequations = ["phi'' = 2"]\n[[ask]]\nfind = "phi"\n"""
    )
    ms.worksheet(tmp_path / "a.toml").save(tmp_path / "a.tex")
    assert r"At first $\dot{\phi}$ is zero." in (tmp_path / "a.tex").read_text()
