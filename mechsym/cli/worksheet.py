"""mechsym worksheet"""

from pathlib import Path
from typing import Any

import click

from mechsym.cli.problems import assignments, load_problem, protect_inputs, settings_option
from mechsym.errors import MechsymError
lazy from mechsym.front.worksheets import worksheet
lazy from mechsym.model.binding import by_name


@click.command()
@click.argument("problems", nargs=-1, required=True, metavar="PROBLEM...")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="worksheet.tex",
    show_default=True,
    help="The sheet: .tex, .pdf, .html or .docx.",
)
@click.option("--key", is_flag=True, help="Also write the answers and worked solutions, as NAME-key.")
@click.option("--answers", is_flag=True, help="Also write the answers alone, as NAME-answers.")
@click.option(
    "--variants", type=int, metavar="N", help="Set N forms with different values, and NAME-answers.csv."
)
@click.option("--seed", type=int, default=0, metavar="S", help="The same seed gives the same forms.")
@click.option("--title", help="The heading of the sheet.")
@click.option("--course", default="", help="Printed above the title.")
@click.option(
    "--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), default="a4", show_default=True
)
@click.option("--decimal-comma", is_flag=True, help="Write 9,81 for 9.81.")
@click.option("--digits", type=int, default=3, show_default=True, help="Significant figures in answers.")
@settings_option
def command(problems: tuple[str, ...], output: Path, settings: tuple[str, ...], **options: Any) -> None:
    """Make a worksheet, with its key and variants."""
    protect_inputs(output, *problems)
    systems = [
        load_problem(problem, own)
        for problem, own in zip(problems, _shared_out(problems, settings), strict=True)
    ]
    for file in worksheet(*systems, path=output, **options).files:
        if file.parent == output.parent:
            click.echo(f"Wrote {file}")


def _shared_out(problems: tuple[str, ...], settings: tuple[str, ...]) -> list[list[str]]:
    """On a sheet of several problems, a setting goes to each one that has the name."""
    if len(problems) == 1 or not settings:
        return [list(settings)] * len(problems)
    values = by_name(assignments(settings, "--set"))
    names = [load_problem(problem).symbols.keys() for problem in problems]
    if unused := sorted(set(values).difference(*names)):
        raise MechsymError(f"--set gives {unused[0]} a value, but none of the problems has that name.")
    return [[f"{name}={value}" for name, value in values.items() if name in own] for own in names]
