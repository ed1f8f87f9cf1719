"""mechsym simulate"""

from contextlib import suppress
from pathlib import Path

import click

from mechsym.cli.problems import load_problem, protect_inputs, settings_option
from mechsym.errors import MechsymError
lazy from mechsym.front.system import System
lazy from mechsym.plots.live.pace import first_span

_FORMATS = (".csv", ".png", ".svg", ".pdf", ".gif")


@click.command()
@click.argument("problem")
@settings_option
@click.option(
    "-o", "--output", metavar="FILE", help="A table (.csv), a graph (.png, .svg, .pdf) or a film (.gif)."
)
@click.option(
    "--until",
    help="""A time or a condition, such as "5 s" or "y = 0". By default the problem's own, or a few swings.""",
)
@click.option("--method", help="Such as rk4 or semi-implicit-euler. By default, an adaptive one.")
@click.option("--dt", help="The step; with the default method, the spacing of the rows.")
@click.option("--tol", type=float, help="The tolerance of an adaptive method.")
def command(
    problem: str,
    settings: tuple[str, ...],
    output: str | None,
    until: str | None,
    method: str | None,
    dt: str | None,
    tol: float | None,
) -> None:
    """Run the motion in machine code, and print how it ends."""
    suffix = Path(output or "run.csv").suffix.lower()
    if suffix not in _FORMATS:
        raise MechsymError(f"Cannot write {output}: its name must end in one of {', '.join(_FORMATS)}.")
    system = load_problem(problem, settings)
    system.setup.require("Stepping")
    trajectory = system.simulate(
        until or system.problem.until or _usual_end(system), method=method, dt=dt, tol=tol
    )
    click.echo(trajectory)
    if output is None:
        return
    protect_inputs(output, problem)
    if suffix == ".csv":
        trajectory.save(output)
    elif suffix == ".gif":
        trajectory.animate().save(output)
    else:
        trajectory.plot(save=output)
    click.echo(f"Wrote {output}")


def _usual_end(system: System) -> float:
    """The last moment that a question asks about, or else long enough to show what the motion does."""
    ends = []
    for part in system.problem.parts:
        if (asked := part.question).when and not (asked.given or asked.starting):
            with suppress(MechsymError):
                ends.append(system.simulate(asked.when).span[1])
    return max(ends, default=0) or first_span(system.setup)
