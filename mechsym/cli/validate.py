"""mechsym validate"""

import click

from mechsym.cli.problems import assignments, load_problem, protect_inputs, settings_option
lazy from mechsym.plots.saving import save_figure, unmanaged_figure

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@click.command()
@click.argument("problem")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@settings_option
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=COLUMN",
    help="A header, a position from 0, or a formula.",
)
@click.option(
    "--tolerance", type=float, help="The largest error that passes, as a fraction of the motion's size."
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--plot", metavar="FILE", help="Save the figure of data, error and energy.")
def command(
    problem: str,
    files: tuple[str, ...],
    settings: tuple[str, ...],
    columns: tuple[str, ...],
    tolerance: float | None,
    as_json: bool,
    plot: str | None,
) -> None:
    """Judge a simulator's log. Exit 0 pass, 1 fail, 2 bad input, 3 inconclusive.

    Several files, run at different steps, also give the observed order.
    """
    mapping = {
        name: int(at) if at.isdecimal() else at for name, at in assignments(columns, "--column").items()
    }
    if plot:
        protect_inputs(plot, problem, *files)
    source = files[0] if len(files) == 1 else list(files)
    report = load_problem(problem, settings).validate(source, mapping or None, tolerance)
    if plot:
        save_figure(report.plot(unmanaged_figure()), plot)
    click.echo(report.to_json() if as_json else str(report))
    raise SystemExit(EXIT_CODES[report.verdict])
