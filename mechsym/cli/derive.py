"""mechsym derive"""

import re
import textwrap
from collections.abc import Callable

import click

from mechsym.cli.problems import load_problem, settings_option
from mechsym.errors import NoClosedForm, NoEvent
lazy from mechsym.front.solution import Solution
lazy from mechsym.front.system import System
lazy from mechsym.model.problem import Part
lazy from mechsym.model.steps import Step
lazy from mechsym.notation import markup, names
lazy from mechsym.notation.display import DisplayedList

type Working = Callable[[Step], object]

AGREEMENT = 1e-7
"""The largest difference, as a part of the motion's size, that the stepper's own error can account for."""


@click.command()
@click.argument("problem")
@settings_option
@click.option("--brief", is_flag=True, help="Give the equations and answers without the working.")
def command(problem: str, settings: tuple[str, ...], brief: bool) -> None:
    """Show the steps, the closed form and the answers, and check them against the stepper.

    Exits 1 if the stepper and the closed form disagree, and 2 on bad input.
    """
    system = load_problem(problem, settings)
    statement = _prose(system.problem.text, system)
    _section(
        _prose(system.problem.title, system) or "Problem", statement, DisplayedList(system.value_lines())
    )
    seen: set[tuple] = set()

    def working(steps: Step) -> object:
        return "" if brief else steps.without(seen)

    _section("Equations of motion", working(system.derivation) or system.equations)
    solution = _closed_form(system, working)
    for number, part in enumerate(system.problem.parts, 1):
        _question(system, number, part, working)
    if solution is not None and not _agrees(system, solution):
        raise SystemExit(1)


def _section(heading: str, *blocks: object) -> None:
    click.secho(heading, bold=True)
    for block in filter(None, map(str, blocks)):
        click.echo(textwrap.indent(block, "  "))
    click.echo()


def _prose(text: str, system: System, /, **own_values: object) -> str:
    statement = system.problem.statement
    values = {**statement.given, **statement.starting, **own_values}

    def filled(mark: re.Match[str]) -> str:
        name = names.canonical(mark["name"] or "")
        if name in values:
            return f"{names.name_text(name)} = {values[name]}"
        if mark["formula"]:
            return re.sub(r"[^\W\d]\w*'*", lambda word: names.name_text(word[0]), mark["formula"])
        return names.name_text(name) if name in system.symbols else mark[0]

    return textwrap.fill(markup.plain(markup.MARKED.sub(filled, text)), 100)


def _closed_form(system: System, working: Working) -> Solution | None:
    try:
        solution = system.solve()
    except NoClosedForm as refusal:
        _section("No closed form", refusal)
        return None
    if steps := working(solution.derivation):
        _section("Solving", steps)
    _section("Closed form", solution)
    return solution


def _question(system: System, number: int, part: Part, working: Working) -> None:
    question = part.question
    asked = _prose(part.text, system, **question.given, **question.starting)
    heading = f"{number}. {asked or f'Find {question.find}.'}"
    if part.kind == "sketch":
        _section(heading, "This is a graph: `mechsym worksheet --key` draws it.")
        return
    try:
        answer = system.ask(question)
    except (NoEvent, NoClosedForm) as refusal:
        # With other values a question may have no answer: a block that stays never covers 4 m.
        _section(heading, refusal)
        return
    _section(heading, working(answer.derivation), "Answer: " + str(answer).replace("\n", "\n  "))


def _agrees(system: System, solution: Solution) -> bool:
    absent = [*system.setup.missing(), *system.setup.model.functions]
    if absent:
        needed = ", ".join(name.name for name in absent)
        _section("Check", f"Substituted back. To compare with the stepper as well, give {needed} with --set.")
        return True
    difference = solution.difference(system.problem.until)
    verdict = "agree" if difference <= AGREEMENT else "DISAGREE"
    _section(
        "Check",
        f"Stepper and closed form {verdict}: the largest difference is {difference:.1e} of the motion's size.",
    )
    return difference <= AGREEMENT
