"""The commands, as a user runs them."""

import re
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from mechsym.cli import main
from mechsym.front.solution import Solution


@pytest.fixture
def mechsym(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("drag", ["5 m/s", "27.73 m"]),
        ("projectile", ["2.039 s", "v_0² sin(2α)/g = 35.31 m", "5.097 m", "45°"]),
        ("orbit", ["7670 m/s", "5554 s", "10847 m/s"]),
        ("pendulum", ["2.006 s", "2.086 s"]),
        ("slope", ["16.99 N", "3.206 m/s²", "1.893 m"]),
    ],
)
def test_derive_gives_the_answers_and_agrees_with_the_stepper(mechsym, name, answers):
    result = mechsym("derive", name)
    assert result.exit_code == 0
    assert [answer for answer in answers if answer not in result.output] == []
    assert float(re.search(r"largest difference is (\S+)", result.output)[1]) < 1e-9


def test_derive_fails_when_the_two_disagree(mechsym, monkeypatch):
    monkeypatch.setattr(Solution, "difference", lambda *_: 1e-3)
    assert mechsym("derive", "drag").exit_code == 1


def test_derive_takes_an_equation_with_no_values(mechsym):
    result = mechsym("derive", "m x'' = -k x", "--set", "x=A", "--set", "x'=0", "--brief")
    assert result.exit_code == 0
    assert "x = A cos(ω t)" in result.output


@pytest.mark.parametrize("energies", ["L = m x'^2/2 - k x^2/2", "T = m x'^2/2; U = k x^2/2"])
def test_derive_takes_energies(mechsym, energies):
    assert "m ẍ + k x = 0" in mechsym("derive", energies, "--brief").output


def test_simulate_needs_no_end(mechsym, tmp_path):
    (tmp_path / "fall.toml").write_text(
        """format = 1\nequations = ["s'' = 2"]\n[starting]\ns = 0\n"s'" = 0\n[[ask]]\nfind = "t"\nwhen = "s = 9"\n"""
    )
    assert "t = 3\n" in mechsym("simulate", "fall").output
    mechsym("simulate", "x'' = -x", "--set", "x=1", "--set", "x'=0", "-o", "run.csv")
    assert 2 * np.pi < np.loadtxt("run.csv", delimiter=",", skiprows=1)[-1, 0] < 20 * np.pi


def test_list_names_the_catalogue(mechsym):
    assert re.search("^projectile +Projectile", mechsym("list").output, re.MULTILINE)


def test_simulate_writes_what_validate_reads(mechsym):
    fall = ["y'' = -g", "--set", "y=20", "--set", "y'=0", "--set", "g=10"]
    assert mechsym("simulate", *fall, "--until", "y = 0", "-o", "run.csv").exit_code == 0
    assert np.loadtxt("run.csv", delimiter=",", skiprows=1)[-1] == pytest.approx([2, 0, -20], abs=1e-12)
    assert mechsym("validate", *fall, "run.csv").exit_code == 0
    wrong = mechsym("validate", *fall, "--set", "g=5", "run.csv", "--json")
    assert (wrong.exit_code, '"fail"' in wrong.output) == (1, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["derive", "x'' = -k (x"], "never closed"),
        (["derive", "projectil"], "Did you mean projectile"),
        (["derive", "absent.toml"], "no file absent.toml"),
        (["derive", "projectile", "--set", "v0=3"], "Did you mean v_0"),
        (["derive", "projectile", "--set", "g"], "NAME=VALUE"),
        (["simulate", "x'' = -k x", "--until", "1"], "needs a value for k"),
        (["simulate", "drag", "-o", "run.txt"], ".csv"),
        (["simulate", "drag", "-o", "absent/run.csv"], "Cannot write"),
        (["simulate", "drag", "--method", "rk4", "--dt", "1e-30", "-o", "run.csv"], "limit"),
        (["validate", "drag", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_file(mechsym, tmp_path, words, said):
    result = mechsym(*words)
    assert result.exit_code == 2
    assert said in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_help_and_list_load_no_heavy_library():
    probe = "import sys, mechsym.cli; print(sorted({'sympy', 'numpy', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "[]\n"
