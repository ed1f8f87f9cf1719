"""Problem files as people save and mistype them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import mechsym as ms
from tests.problems import REFERENCE

STORED = REFERENCE.parent / "stored" / "format-1.toml"
TEXT = STORED.read_text(encoding="utf-8")


def load(folder, text, encoding="utf-8"):
    path = folder / "problem.toml"
    path.write_bytes(text.encode(encoding))
    return ms.load(path)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        "# My quiz\n\n\n" + TEXT.replace("\n", "  \n\n"),
        TEXT.replace("title", "Title").replace("[given]", "[GIVEN]").replace("find", "Find"),
    ],
)
def test_a_stored_file_of_format_1_opens_whole(tmp_path, text):
    system = load(tmp_path, text)
    normal, speed = (float(system.ask(part.question)) for part in system.problem.parts)
    assert (normal, speed) == approx((2 * 9.81 * 3**0.5 / 2, (2 * 3.205858 * 4) ** 0.5))
    assert system.problem.ranges == {"alpha": ("20 deg", "45 deg")}
    assert system.problem.parts[1].points == 3


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format = 1", "", "Add the line: format = 1"),
        ("format = 1", "format = 2", "Update mechsym"),
        ('"2 kg"', "2 kg", r"line 6.*\n    m = 2 kg\n.*\^\nA formula or a value with a unit needs quotes"),
        ('"s\'" = 0', "s' = 0", "prime needs quotes"),
        ("[starting]", "[startign]", "Did you mean starting"),
        ("points = 3", 'points = "3"', "number 2, points must be"),
        ('mass = "m"', 'mass = "m +"', "problem.toml: bodies.block.mass: The formula stops"),
        ("mu = 0.2", "nu = 0.2", "Did you mean mu"),
    ],
)
def test_a_slip_is_shown_with_its_place(tmp_path, old, new, said):
    with pytest.raises(ms.MechsymError, match=said):
        load(tmp_path, TEXT.replace(old, new)).solve()


def test_another_encoding_is_named_as_the_cause(tmp_path):
    with pytest.raises(ms.MechsymError, match="UTF-8"):
        load(tmp_path, TEXT, "utf-16")


def test_a_misspelt_catalogue_name():
    with pytest.raises(ms.MechsymError, match="Did you mean pendulum"):
        ms.load("pendulem")


@pytest.mark.parametrize(
    "physics",
    ["equations = \"q'' = -4 q\"", 'T = "q\'^2/2"\nU = "2 q^2"', 'H = "p^2/2 + 2 q^2"\ncoords = {q = "p"}'],
)
def test_equations_or_energies_may_stand_for_bodies(tmp_path, physics):
    speed = "p" if "H =" in physics else "q'"
    system = load(tmp_path, f'format = 1\n{physics}\n[starting]\nq = 1\n"{speed}" = 0')
    assert float(system.ask("period")) == approx(3.14159265359)


LINES = TEXT.splitlines()
VALUES = [
    "1",
    "-1",
    "0",
    "1.5",
    "true",
    '""',
    '"x"',
    '"1/0"',
    "[]",
    "[1]",
    "[[]]",
    "{}",
    "{ a = 1 }",
    "2020-01-01",
    "inf",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([n for n, line in enumerate(LINES) if " = " in line]), st.sampled_from(VALUES))
def test_any_value_anywhere_gives_a_system_or_a_refusal(tmp_path_factory, number, value):
    changed = [*LINES[:number], f"{LINES[number].split(' = ')[0]} = {value}", *LINES[number + 1 :]]
    try:
        outcome = str(load(tmp_path_factory.getbasetemp(), "\n".join(changed)))
    except ms.MechsymError as refusal:
        outcome = str(refusal)
    assert outcome
