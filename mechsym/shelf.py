"""Where problem files are found, and their TOML. Listing them needs no SymPy."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from mechsym.errors import MechsymError, suggestion

LARGEST_FILE = 1_000_000

_PACKAGE = Path(__file__).parent
# A wheel holds the catalogue inside the package; a checkout holds it beside.
CATALOGUE = (_PACKAGE if (_PACKAGE / "derivations").is_dir() else _PACKAGE.parent) / "derivations"


def entries() -> dict[str, Path]:
    return {path.stem: path for path in sorted(CATALOGUE.glob("*.toml"), key=lambda path: path.stem)}


def titles() -> dict[str, str]:
    return {name: read_toml(path)["title"] for name, path in entries().items()}


def locate(name_or_path: str | os.PathLike[str]) -> Path:
    if not isinstance(name_or_path, str | os.PathLike):
        raise MechsymError(f"A catalogue name or a path is needed, not {name_or_path!r:.80}.")
    name, shelved = os.fspath(name_or_path), entries()
    if isinstance(name_or_path, str) and name.lower() in shelved:
        return shelved[name.lower()]
    if os.path.exists(name):
        return Path(name)
    if os.path.isfile(named := name + ".toml"):
        return Path(named)
    if re.search(r"[./\\]", name):
        raise MechsymError(f"There is no file {name}.")
    raise MechsymError(f"{name} is neither a file nor in the catalogue. {suggestion(name, shelved)}")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise MechsymError(f"{path} is larger than the limit for a problem file, {LARGEST_FILE:,} bytes.")
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise MechsymError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise MechsymError(f"{path} is not in UTF-8, which TOML requires. Save it again as UTF-8.") from None
    except RecursionError:
        raise MechsymError(f"{path} nests its tables or lists too deeply.") from None
    except ValueError as error:
        raise MechsymError(f"{path} is not valid TOML: {error}{_excerpt(text, str(error))}") from None


def _excerpt(text: str, complaint: str) -> str:
    place = re.search(r"line (\d+), column (\d+)", complaint)
    if place is None:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    left = max(0, column - 70)
    hint = ""
    if re.search("[“”‘’]", line):
        hint = '\nUse straight quotes, ", around text.'
    elif "\u00a0" in line:
        hint = "\nThis line has a no-break space, as text copied from a page does. Type a plain one."
    elif line.startswith("```"):
        hint = "\nRemove the lines of backticks: they only frame the file on a page."
    elif re.match(r"\s*\w+'+\s*=", line):
        hint = """\nA name with a prime needs quotes: "x'" = 0."""
    elif re.search(r"""=\s*[^\s"'\[{]""", line):
        hint = (
            '\nA formula or a value with a unit needs quotes, as in "9.81 m/s^2", and decimals take a point.'
        )
    return f"\n    {line[left : column + 40]}\n    {' ' * (column - left)}^{hint}"
