"""Every entry works through the commands."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from mechsym.cli import main

NAMES = sorted(path.stem for path in (Path(__file__).parents[2] / "derivations").glob("*.toml"))


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.output


def test_the_whole_catalogue_is_listed():
    listing = run("list")
    assert len(NAMES) == 23
    assert all(name in listing for name in NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_an_entry_derives_and_its_own_simulation_is_valid(name, tmp_path):
    assert "Name each force" in run("derive", name)
    run("simulate", name, "-o", tmp_path / "run.csv")
    assert run("validate", name, tmp_path / "run.csv").lower().startswith("pass")
