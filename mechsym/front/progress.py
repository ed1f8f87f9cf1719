"""A progress bar for work that turns out to be long. Quick work shows nothing."""

import time
from typing import Any, Self

lazy from rich import console, progress

_PATIENCE = 1.5
"""Seconds before the bar appears."""


class Progress:
    def __init__(self, description: str, total: float | None) -> None:
        self._description, self._total = description, total
        self._due = time.monotonic() + _PATIENCE
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def __call__(self, done: float) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            screen = console.Console(stderr=True)
            self._bar = progress.Progress(
                console=screen, transient=True, disable=not (screen.is_terminal or screen.is_jupyter)
            )
            self._task = self._bar.add_task(self._description, total=self._total)
            self._bar.start()
        if self._bar is not None:
            self._bar.update(self._task, completed=done)
