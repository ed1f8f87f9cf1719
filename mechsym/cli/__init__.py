"""The `mechsym` command. Heavy imports are lazy, so --help is instant."""

import io
import sys
from typing import Any

import click

from mechsym.cli import derive, listing, play, simulate, validate, worksheet
from mechsym.errors import MechsymError


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        # A pipe on Windows has a code page with no Greek in it.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8")
        try:
            return super().invoke(context)
        except MechsymError as error:
            raise Refusal(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise Refusal(f"{error.strerror}.") from None
        except KeyboardInterrupt:
            # click would exit with 1, which for validate is a verdict.
            raise SystemExit(130) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mechsym")
def main() -> None:
    """Derive, solve, simulate and check problems in classical mechanics.

    PROBLEM is a catalogue name, a TOML file, equations separated by semicolons,
    or energies: "T = m x'^2/2; U = k x^2/2", or "L = ...".
    """


main.add_command(listing.command, "list")
main.add_command(derive.command, "derive")
main.add_command(simulate.command, "simulate")
main.add_command(validate.command, "validate")
main.add_command(worksheet.command, "worksheet")
main.add_command(play.command, "play")
