"""mechsym play"""

import shlex

import click

from mechsym.cli.problems import load_problem, settings_option
lazy from mechsym.front.playing import NoDisplay, play


def _quoted(word: str) -> str:
    """Primes read badly in single quotes, so double ones are used wherever the shell leaves them alone."""
    return f'"{word}"' if "'" in word and not set(word) & set('"$`\\!') else shlex.quote(word)


@click.command()
@click.argument("problem")
@settings_option
@click.option(
    "--until", help="A time that sets the view and the pace, or a condition at which to start again."
)
@click.option("--method", help="Such as rk4 or semi-implicit-euler. By default, an adaptive one.")
@click.option("--dt", help="The step of a fixed-step method. By default, one frame.")
@click.option("--speed", help="How much of the motion's time passes in a second.")
def command(
    problem: str,
    settings: tuple[str, ...],
    until: str | None,
    method: str | None,
    dt: str | None,
    speed: str | None,
) -> None:
    """Watch the motion in a window, with sliders, and drag its bodies about."""
    system = load_problem(problem, settings)
    try:
        play(system, until, method, dt, speed)
    except NoDisplay:
        end = until or (None if system.problem.until else "10")
        options = [
            *(("--set", each) for each in settings),
            ("--until", end),
            ("--method", dt and method),
            ("--dt", dt),
        ]
        words = [word for option in options if option[1] for word in map(str, option)]
        film = " ".join(map(_quoted, ["mechsym", "simulate", problem, *words, "-o", "motion.gif"]))
        raise NoDisplay(film) from None
