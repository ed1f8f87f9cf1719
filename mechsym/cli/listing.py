"""mechsym list"""

import click

from mechsym import shelf


@click.command()
def command() -> None:
    """List the problems in the catalogue."""
    titles = shelf.titles()
    width = max(map(len, titles))
    for name, title in titles.items():
        click.echo(f"{name:<{width}}  {title}")
